#include "Core/Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include <cstdlib>

using namespace llvm;

namespace warplint {

/// -rdc puts "__nv_static_<length>_<file id>_" before internal symbols.
static StringRef withoutStaticPrefix(StringRef Symbol) {
  StringRef Rest = Symbol;
  size_t Length = 0;
  if (!Rest.consume_front("__nv_static_") || Rest.consumeInteger(10, Length) ||
      Length >= Rest.size() || Length + 2 >= Rest.size())
    return Symbol;
  return Rest.drop_front(Length + 2);
}

/// Removes each scope whose name starts with \p Prefix.
static std::string withoutScopes(std::string Name, StringRef Prefix) {
  for (size_t At = 0; (At = Name.find(Prefix, At)) != std::string::npos;) {
    size_t End = Name.find("::", At);
    if (End == std::string::npos)
      break;
    if (At > 0 && (isAlnum(Name[At - 1]) || Name[At - 1] == '_'))
      At += Prefix.size();
    else
      Name.erase(At, End + 2 - At);
  }
  return Name;
}

static std::string takeString(char *Allocated, StringRef Fallback) {
  std::string Text = Allocated ? std::string(Allocated) : Fallback.str();
  std::free(Allocated);
  return Text;
}

std::string stableName(StringRef Symbol) {
  Symbol = withoutStaticPrefix(Symbol);
  // The demangler would read a C name such as "f" as a type.
  if (!Symbol.starts_with("_Z"))
    return Symbol.str();
  return withoutScopes(takeString(itaniumDemangle(Symbol), Symbol),
                       "_INTERNAL_");
}

std::string sourceName(StringRef Symbol) {
  std::string Plain = withoutStaticPrefix(Symbol).str();
  ItaniumPartialDemangler Demangler;
  if (!StringRef(Plain).starts_with("_Z") ||
      Demangler.partialDemangle(Plain.c_str()))
    return Plain;
  std::string Name =
      takeString(Demangler.getFunctionName(nullptr, nullptr), Plain);
  return withoutScopes(withoutScopes(Name, "_INTERNAL_"),
                       "(anonymous namespace)");
}

std::string overloadName(StringRef Symbol) {
  std::string Name = sourceName(Symbol), Stable = stableName(Symbol);
  if (!StringRef(Name).ends_with(">"))
    return Stable;
  // The parameters are the last brackets, and are read from the end.
  std::string Parameter;
  int Depth = 0, Angles = 0;
  for (char C : reverse(Stable)) {
    Depth += (C == ')') - (C == '(');
    if (Depth == 1 && (C == '<' || C == '>'))
      Angles += C == '>' ? 1 : -1;
    if (Depth > 1 || (Depth == 1 && (C != ',' || Angles > 0))) {
      Parameter += C;
      continue;
    }
    Name += Parameter.find_first_of(":<(") == std::string::npos
                ? "," + Parameter
                : ",?";
    Parameter.clear();
    if (Depth == 0)
      break;
  }
  return Name;
}

} // namespace warplint
