//===- Which declarations an edit can affect ------------------------------===//
#pragma once

#include "Sass/Compare.h"
#include "Verify/Sources.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace warplint {

/// The declarations that some edits affect.
struct Reach {
  std::vector<Edit> Edits;
  /// Indices into the unit's declarations.
  std::set<size_t> Declarations;
  /// The names that a copy changes wherever they stand.
  llvm::StringSet<> Names;
  /// The kernels among Declarations. Only their definitions are renamed.
  llvm::StringSet<> Kernels;
  /// Whether Declarations is thought complete, and all of it can be copied.
  bool CanCopy = true;
};

/// The declarations that the linter recorded, linked by the names in them.
class CodeOutline {
public:
  struct Entry : Declaration {
    const FileContents::value_type *File = nullptr;
    unsigned FirstLine = 0;
    unsigned LastLine = 0;

    llvm::StringRef text() const {
      return llvm::StringRef(File->second).substr(Offset, Length);
    }
    bool holds(const Edit &E) const;
  };

  /// Leaves out the outlines of other files than \p Files, which must outlive
  /// it.
  CodeOutline(const FileContents &Files, llvm::ArrayRef<FileOutline> Outlines);

  /// An edit outside every declaration cannot be copied.
  Reach reachOf(llvm::ArrayRef<Edit> Edits) const;
  bool isInHostFunction(const Edit &E) const;
  std::vector<sass::LineRange> linesOf(const Reach &Affected) const;

  const FileContents &files() const { return Files; }
  const Entry &operator[](size_t Index) const { return Declarations[Index]; }

private:
  void addFile(const FileContents::value_type &File,
               llvm::ArrayRef<Declaration> Recorded);
  void spread(size_t Index, Reach &Affected, std::vector<size_t> &Work) const;
  bool mayBePasted(llvm::StringRef Name, unsigned Pieces) const;

  const FileContents &Files;
  std::vector<Entry> Declarations;
  llvm::StringMap<std::vector<size_t>> MentionedBy;
  bool PastesTokens = false;
};

/// The tokens of \p Code that name something at namespace scope, if anything:
/// all names but those after '.' and "->". They are parts of \p Code.
std::vector<llvm::StringRef> freeNamesIn(llvm::StringRef Code);

} // namespace warplint
