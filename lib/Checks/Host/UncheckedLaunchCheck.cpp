#include "Checks/Check.h"
#include "Checks/Host/HostCode.h"
#include "Edit/WrittenText.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds a launch whose error nothing reads.
class UncheckedLaunchCheck : public Check {
public:
  explicit UncheckedLaunchCheck(const CheckSetup &Setup)
      : Check(Setup), CheckingMacros(Options.get("CheckingMacros", "")) {
    llvm::SplitString(CheckingMacros, Names, ";, ");
  }

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override {
    Options.store(Stored, "CheckingMacros", CheckingMacros);
  }
  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(cudaKernelCallExpr().bind("launch"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    const auto *Launch = Nodes.getNodeAs<CUDAKernelCallExpr>("launch");
    if (!isCheckedAfter(Launch))
      report(Launch, Severity::Warning,
             "nothing reads the error of this launch, so " +
                 quote(Launch->getCallee()) + " can fail to run unnoticed")
          .atMacroUse()
          .advise("test 'cudaGetLastError()' after it; a later "
                  "'cudaDeviceSynchronize()' does not return a refused launch");
  }

  /// Where a function reads the error, as far as its text shows.
  struct Readings {
    /// A destructor does, or it is a constructor, whose callers are not known.
    bool AtEnd = false;
    /// The calls that end before the last one that reads it has ended.
    llvm::DenseSet<const CallExpr *> Covered;
  };

  const Readings &readingsOf(const FunctionDecl *Function) {
    auto [Entry, IsNew] = Known.try_emplace(Function);
    Readings &Found = Entry->second;
    if (!IsNew)
      return Found;
    std::vector<const CallExpr *> Calls = callsIn(Function->getBody());
    auto Last = llvm::find_if(llvm::reverse(Calls), mayReadError);
    Found.Covered.insert(Last, Calls.rend());
    // A wrapper reads it after it has run the lambda that it is given.
    if (Last != Calls.rend())
      Found.Covered.insert_range(callsIn(*Last));
    Found.AtEnd = isa<CXXConstructorDecl>(Function) ||
                  contains(Function->getBody(), declaresGuard);
    return Found;
  }

  bool isCheckedAfter(const CallExpr *Call) {
    const FunctionDecl *Function = hostFunctionOf(Call, analysis());
    if (!Function || !Function->getBody())
      return true;
    const Readings &Own = readingsOf(Function);
    if (Own.AtEnd || Own.Covered.contains(Call) ||
        (!Names.empty() && namesMacroAfter(Call, Function)))
      return true;
    // The entry also ends recursion.
    if (auto [Entry, IsNew] = CallersCheck.try_emplace(Function, true); !IsNew)
      return Entry->second;
    ArrayRef<const CallExpr *> Callers =
        analysis().shared<HostCalls>().callsOf(Function);
    bool AllCheck =
        !Callers.empty() && llvm::all_of(Callers, [&](auto *Caller) {
          return isCheckedAfter(Caller);
        });
    return CallersCheck[Function] = AllCheck;
  }

  static bool mayReadError(const CallExpr *Call) {
    return HostCalls::leadsTo(Call, [](const CallExpr *Each) {
      const FunctionDecl *Callee = calleeOf(Each);
      return isErrorQuery(Each) ||
             (Callee && !Each->getDirectCallee() && !isKernel(Callee) &&
              readsErrorIn(Callee->getBody())) ||
             llvm::any_of(Each->arguments(), [](const Expr *Argument) {
               return isa<CXXDefaultArgExpr>(Argument) &&
                      readsErrorIn(unwrittenPartOf(Argument));
             });
    });
  }

  static bool readsErrorIn(const Stmt *Code) {
    return llvm::any_of(callsIn(Code), [](const CallExpr *Each) {
      return HostCalls::leadsTo(Each, isErrorQuery);
    });
  }

  static bool isErrorQuery(const CallExpr *Call) {
    return llvm::is_contained({"cudaGetLastError", "cudaPeekAtLastError"},
                              libraryCallee(Call));
  }

  static bool declaresGuard(const Stmt *S) {
    const VarDecl *Local = soleVariableOf(S);
    const CXXRecordDecl *Class =
        Local ? Local->getType()->getAsCXXRecordDecl() : nullptr;
    return Class && Class->hasDefinition() && !isLibraryDecl(Class) &&
           Class->getDestructor() &&
           readsErrorIn(Class->getDestructor()->getBody());
  }

  /// Goes by the text, as such a macro may be empty in this build.
  bool namesMacroAfter(const CallExpr *Call,
                       const FunctionDecl *Function) const {
    const SourceManager &Sources = context().getSourceManager();
    SourceLocation Start = Sources.getExpansionLoc(Call->getBeginLoc());
    WrittenText Written(context());
    std::optional<Span> Rest = Written.locate(
        {Start, Sources.getExpansionLoc(Function->getBody()->getEndLoc())},
        Start);
    return Rest && llvm::any_of(Written.tokens(*Rest), [&](const auto &Token) {
             return llvm::is_contained(Names, Token.Text);
           });
  }

  std::string CheckingMacros;
  SmallVector<StringRef> Names;
  std::map<const FunctionDecl *, Readings> Known;
  llvm::DenseMap<const FunctionDecl *, bool> CallersCheck;
};

RegisterCheck<UncheckedLaunchCheck>
    Entry({"cuda-unchecked-launch", CheckKind::Correctness, CheckSide::Host,
           /*OnByDefault=*/false});

} // namespace
} // namespace warplint
