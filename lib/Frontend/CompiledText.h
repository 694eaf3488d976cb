//===- Which of the user's text a build turns into code -------------------===//
#pragma once

#include "Core/Builds.h"
#include "Frontend/Parse.h"
#include "Frontend/Usage.h"
#include "llvm/ADT/BitVector.h"

namespace warplint {

class CompiledText {
public:
  /// Starts with all that the preprocessor passed on.
  CompiledText(const Parse &Parsed, SourceFiles &Files);

  /// Takes out the templates that have no instantiation and, for the host pass,
  /// the functions that run on the device alone.
  void addFunctions(const Usage &Used, Pass Reads);

  /// One for each of the user's files.
  std::vector<FileUse> uses() const;

  /// Whether the line lies in a function that nothing can reach.
  bool isMerelyIncluded(llvm::StringRef File, unsigned Line) const;
  /// The files that hold such a function.
  std::vector<std::string> filesWithIdleCode() const;
  /// Whether a function that holds this byte of the original runs on the device
  /// alone. There is no answer outside of functions.
  std::optional<bool> isOnlyForDevice(llvm::StringRef File,
                                      unsigned Offset) const;

private:
  /// Bytes are counted in the respelled text.
  struct FileText {
    llvm::BitVector Live;
    llvm::BitVector DeviceBytes;
    llvm::BitVector HostBytes;
    llvm::BitVector CompiledBytes;
    llvm::BitVector PossibleBytes;
    /// The lines of all functions, and of those in each degree of demand.
    llvm::BitVector FunctionLines;
    llvm::BitVector PossibleLines;
    llvm::BitVector CertainLines;
  };
  struct Stretch {
    FileText *Text = nullptr;
    clang::FileID File;
    unsigned Begin = 0;
    unsigned End = 0;
  };

  FileText *textOf(llvm::StringRef Name);
  const FileText *find(llvm::StringRef File) const;
  Stretch stretchOf(clang::SourceRange Tokens);

  const clang::SourceManager &SM;
  const clang::LangOptions &Language;
  SourceFiles &Files;
  llvm::MapVector<const SourceFile *, FileText> Texts;
};

} // namespace warplint
