add_executable(time-plan TimePlan.cpp)
target_link_libraries(time-plan PRIVATE Bench llvm-support-static)
target_precompile_headers(time-plan REUSE_FROM support-headers)
set_target_properties(time-plan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(environment TIME_PLAN=$<TARGET_FILE:time-plan> NVCC=${WARPLINT_NVCC}
  PATH=$<TARGET_FILE_DIR:warplint-run>:$ENV{PATH})
foreach(suite replay launches sampling pytorch commands symptoms)
  add_test(NAME gpu-${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(gpu-${suite} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu
    ENVIRONMENT "${environment}")
endforeach()

add_test(NAME mock-commands COMMAND ${PROJECT_BINARY_DIR}/test/Bench/with-mock
  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py)
set_tests_properties(mock-commands PROPERTIES ENVIRONMENT "${environment}")
