//===- Loads the bodies of precompiled system templates on demand ---------===//
//
// To instantiate one template whose body is not parsed yet, Clang loads all
// such templates from a precompiled header. With Thrust there are thousands.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "clang/Sema/ExternalSemaSource.h"
#include "clang/Serialization/ASTDeserializationListener.h"
#include "clang/Serialization/ASTReader.h"

namespace warplint {

/// Keeps the bodies from the reader, and hands back those whose declarations it
/// has loaded.
class PostponedBodies final : public clang::ExternalSemaSource,
                              public clang::ASTDeserializationListener {
public:
  /// For each precompiled header, its bodies as Clang encodes them.
  using Records =
      llvm::SmallVector<std::pair<clang::serialization::ModuleFile *,
                                  llvm::SmallVector<uint64_t, 1>>,
                        4>;

  /// Does nothing unless a precompiled header was loaded.
  void attachTo(clang::Sema &Actions);

private:
  using BodyMap = llvm::MapVector<const clang::FunctionDecl *,
                                  std::unique_ptr<clang::LateParsedTemplate>>;

  void ReaderInitialized(clang::ASTReader *Loader) override { Reader = Loader; }
  void DeclRead(clang::GlobalDeclID Id, const clang::Decl *D) override;
  void ReadLateParsedTemplates(BodyMap &Bodies) override;
  void findBodies();

  clang::ASTReader *Reader = nullptr;
  Records Withheld;
  llvm::DenseMap<
      clang::GlobalDeclID,
      std::pair<clang::serialization::ModuleFile *, llvm::ArrayRef<uint64_t>>>
      ByFunction;
  /// The functions that were loaded since bodies were last asked for.
  std::vector<clang::GlobalDeclID> Loaded;
};

} // namespace warplint
