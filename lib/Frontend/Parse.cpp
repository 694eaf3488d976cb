#include "Frontend/Parse.h"
#include "Frontend/CompilerIdentity.h"
#include "Frontend/DoubtfulBranches.h"
#include "Frontend/Prefix.h"
#include "Frontend/Skipping.h"
#include "Support/Error.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;
using llvm::Expected;

namespace warplint {
namespace {

class ParseAction final : public ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return createSkipper();
  }
};

} // namespace

Expected<std::unique_ptr<Parse>>
Parse::run(const ParseSettings &Settings, StringRef MainFile,
           const Prefix *Start, SourceFiles &Files,
           std::unique_ptr<FrontendAction> Action) {
  auto Result = std::make_unique<Parse>();
  ParseLog &Log = Result->Log;
  if (llvm::Error Error = createCompiler(Settings, MainFile, Files, Log)
                              .moveInto(Result->Compiler))
    return Error;
  CompilerInstance &Compiler = *Result->Compiler;
  if (Start) {
    loadPrecompiled(Compiler, *Start, Files);
    for (const PrefixHeader &Header : Start->Headers)
      Log.UserFiles.push_back(
          {Header.Name, 0, Header.Dormant, Header.IsSystem});
  }
  if (!Action)
    Action = std::make_unique<ParseAction>();
  if (!Action->BeginSourceFile(Compiler, Compiler.getFrontendOpts().Inputs[0]))
    return makeError(Log.Errors.empty() ? "Clang could not start"
                                        : Log.Errors.front().Message);
  Result->Action = std::move(Action);
  Log.watch(Compiler);
  switchIdentityByFile(Compiler.getPreprocessor(), Settings, Files);
  doubtSkippedKernels(Compiler.getPreprocessor(), Settings);
  if (Start)
    watchHoisting(Compiler.getPreprocessor(), Settings, *Start,
                  Result->Hoisting);
  if (llvm::Error Error = Result->Action->Execute())
    return Error;
  // The preprocessor lists only the precompiled macros that it has loaded.
  if (Start)
    for (StringRef Macro : Start->Macros)
      identifier(Compiler.getPreprocessor(), Macro);
  if (Compiler.hasASTContext())
    Result->limitTraversal(Start);
  return Result;
}

/// Listing the unit's declarations would load all that are precompiled.
void Parse::limitTraversal(const Prefix *Start) {
  std::vector<Decl *> Scope;
  if (Start) {
    ASTReader &Reader = *Compiler->getASTReader();
    serialization::ModuleFile &Last =
        Reader.getModuleManager().getPrimaryModule();
    for (uint64_t Id : Start->Declarations)
      Scope.push_back(
          Reader.GetLocalDecl(Last, LocalDeclID::get(Reader, Last, Id)));
  }
  for (Decl *D : context().getTranslationUnitDecl()->noload_decls())
    if (!D->isFromASTFile() &&
        isUserCode(D->getLocation(), context().getSourceManager()))
      Scope.push_back(D);
  context().setTraversalScope(Scope);
}

Parse::~Parse() {
  if (Action)
    Action->EndSourceFile();
}

} // namespace warplint
