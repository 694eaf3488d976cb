#pragma once

namespace clang {
class CXXOperatorCallExpr;
class NamedDecl;
class QualType;
class Stmt;
} // namespace clang

namespace warplint {

/// Whether \p Function, or the template, is known to touch nothing but what its
/// arguments and its object lead to: the toolkit's arithmetic, conversions,
/// loads and queries. Any other function of a library may do anything.
bool isSelfContained(const clang::NamedDecl *Function);

/// Whether the library's \p Function is known not to ask which thread runs it.
bool ignoresPosition(const clang::NamedDecl *Function);

/// Whether \p Function runs on the device alone, and is of a library about
/// which nothing is known. Its body is not read.
bool isThirdPartyDeviceCode(const clang::NamedDecl *Function);

/// Whether \p Function is a member of a tensor's accessor, which only computes
/// an address or a size, be it `const` or not.
bool isAccessorQuery(const clang::NamedDecl *Function);

/// Whether \p Type is arithmetic, or a library's class for such values.
bool isNumberType(clang::QualType Type);

/// Whether \p Type is that of a tensor's accessor, or of a row of one.
bool isAccessor(clang::QualType Type);

/// `t[i]` on an accessor. An lvalue is an element, and any other result a row.
const clang::CXXOperatorCallExpr *asAccessorSubscript(const clang::Stmt *S);

} // namespace warplint
