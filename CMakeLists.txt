cmake_minimum_required(VERSION 3.25)
project(warplint VERSION 1.1.0 LANGUAGES C CXX
  DESCRIPTION "A CUDA linter that measures what each fix is worth")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# The tests use the type "Checked", which has no flags: assertions are on, and nothing is optimised.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(WARPLINT_WERROR "Treat compiler warnings as errors" OFF)
option(WARPLINT_TESTS "Build the tests" ON)
option(WARPLINT_BATCHES "Compile several files at a time; needs Python" OFF)
option(WARPLINT_STATIC_CLANG "Link Clang into warplint, which then starts sooner" OFF)
option(WARPLINT_SANITIZE "Check memory and undefined behaviour, and build the fuzzers" OFF)
set(WARPLINT_SYSROOT "" CACHE PATH "An older glibc to link the runner with")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

add_subdirectory(lib)
add_subdirectory(tools)

if(WARPLINT_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
