#pragma once

namespace clang {
class EnumDecl;
} // namespace clang

namespace warplint {

/// Clang counts on past an enumerator whose value it could not read, as if none
/// were given. This makes it and the later ones invalid, so that no size or
/// index is taken from them.
void invalidateLostEnumerators(clang::EnumDecl &Enum);

} // namespace warplint
