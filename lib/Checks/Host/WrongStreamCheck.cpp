#include "Checks/Check.h"
#include "Checks/CheckedUnit.h"
#include "Checks/Host/HostCode.h"
#include "Edit/EditReach.h"
#include "Edit/NameLookup.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

bool isStream(QualType Type) {
  const auto *Record = Type.isNull() || !Type->isPointerType()
                           ? nullptr
                           : Type->getPointeeCXXRecordDecl();
  return Record && Record->getIdentifier() &&
         Record->getName() == "CUstream_st";
}

bool isNull(const Expr *Pointer) {
  return isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(Pointer);
}

bool waits(const CallExpr *Call) {
  return HostCalls::leadsTo(Call, [](const CallExpr *Each) {
    StringRef Name = libraryCallee(Each);
    return Name.starts_with("cu") &&
           (Name.ends_with("Synchronize") || Name.ends_with("WaitEvent") ||
            Name.ends_with("StreamQuery") || Name.ends_with("EventQuery"));
  });
}

bool waitsForDefaultStream(const CallExpr *Call) {
  return waits(Call) || libraryCallee(Call) == "cudaMemcpy";
}

/// Finds work on the default stream in a function that was given a stream.
class WrongStreamCheck : public Check {
public:
  explicit WrongStreamCheck(const CheckSetup &Setup)
      : Check(Setup), Edited(Setup.Unit) {}

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(functionDecl(isDefinition()).bind("function"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    const auto *Function = Nodes.getNodeAs<FunctionDecl>("function");
    const Stmt *Body = Function->getBody();
    if (!Body || hostFunctionOf(Body, analysis()) != Function ||
        analysis().runsOnDevice(Function))
      return;
    SmallVector<const VarDecl *> Streams = givenStreams(Function);
    if (Streams.empty())
      return;
    std::vector<const CallExpr *> Calls = callsIn(Body);
    auto UsesStream = [&](const CallExpr *Call) {
      return llvm::any_of(Streams, [&](auto *S) { return mentions(Call, S); });
    };
    bool HasWaited = false;
    // For each piece of work on the stream, the code that runs after it.
    llvm::SmallDenseSet<const Stmt *> Busy;
    for (auto [Index, Call] : llvm::enumerate(Calls)) {
      bool IsBusy = llvm::any_of(Busy, [&, &Call = Call](const Stmt *Reach) {
        return !Reach || analysis().isWithin(Call, Reach);
      });
      if (waits(Call)) {
        HasWaited = true;
        Busy.clear();
      } else if (UsesStream(Call)) {
        HasWaited = false;
        Busy.insert(returningBlockOf(Call, Body));
      } else if (!HasWaited && strays(Call, IsBusy) &&
                 isGiven(Streams[0], Call) && !isChosen(Call, Streams)) {
        // Work that is waited for before the stream gets any is set-up.
        auto Rest = llvm::drop_begin(Calls, Index + 1);
        auto Use = llvm::find_if(Rest, UsesStream);
        if (IsBusy || Use == Rest.end() ||
            (std::none_of(Rest.begin(), Use, waitsForDefaultStream) &&
             libraryCallee(*Use) != "cudaStreamWaitEvent"))
          reportStray(Call, Streams);
      }
    }
  }

  /// The innermost block of \p Body around \p Call that ends in a `return`.
  const Stmt *returningBlockOf(const Stmt *Call, const Stmt *Body) const {
    for (const Stmt *S = Call; S && S != Body; S = analysis().parentOf(S))
      if (const auto *Block = dyn_cast<CompoundStmt>(S);
          Block && isa_and_nonnull<ReturnStmt>(Block->body_back()) &&
          analysis().isWithin(Block, Body))
        return Block;
    return nullptr;
  }

  /// The parameters, and the locals that take a stream from a call or a member.
  SmallVector<const VarDecl *> givenStreams(const FunctionDecl *Function) {
    SmallVector<const VarDecl *> Streams;
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (Parameter->getIdentifier() && isStream(Parameter->getType()))
        Streams.push_back(Parameter);
    for (const Decl *D : Function->decls())
      if (const auto *Local = dyn_cast<VarDecl>(D);
          Local && !isa<ParmVarDecl>(Local) && isStream(Local->getType()) &&
          Local->hasInit() && !analysis().isEverChanged(Local) &&
          isa<CallExpr, MemberExpr>(Local->getInit()->IgnoreImplicit()) &&
          !isDestroyed(Local, Function))
        Streams.push_back(Local);
    return Streams;
  }

  /// A stream that the function destroys is its own, for one piece of work.
  static bool isDestroyed(const VarDecl *Stream, const FunctionDecl *Function) {
    return llvm::any_of(
        callsIn(Function->getBody()), [&](const CallExpr *Call) {
          const FunctionDecl *Callee = calleeOf(Call);
          return Callee && Callee->getIdentifier() &&
                 Callee->getName().contains_insensitive("destroy") &&
                 mentions(Call, Stream);
        });
  }

  bool isGiven(const VarDecl *Stream, const CallExpr *Call) const {
    const Stmt *Scope = Call;
    while (Scope && !isa<ParmVarDecl>(Stream) && !declares(Scope, Stream))
      Scope = analysis().parentOf(Scope);
    return (Scope || isInLambda(Call)) && isDeclaredBefore(Stream, Call);
  }

  bool isInLambda(const CallExpr *Call) const {
    return analysis().functionOf(Call) != hostFunctionOf(Call, analysis());
  }

  static bool declares(const Stmt *Scope, const VarDecl *Stream) {
    return llvm::any_of(Scope->children(), [&](const Stmt *Child) {
      const auto *Declaration = dyn_cast_or_null<DeclStmt>(Child);
      return Declaration && llvm::is_contained(Declaration->decls(), Stream);
    });
  }

  bool isDeclaredBefore(const VarDecl *Stream, const CallExpr *Call) const {
    const SourceManager &Sources = context().getSourceManager();
    return Sources.isBeforeInTranslationUnit(
        Sources.getExpansionLoc(Stream->getLocation()),
        Sources.getExpansionLoc(Call->getBeginLoc()));
  }

  /// The call that takes the stream: for a launch, its `<<<>>>`.
  static const CallExpr *carrierOf(const CallExpr *Call) {
    const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call);
    return Launch ? Launch->getConfig() : Call;
  }

  /// The argument that gives the default stream: a default, or a plain 0.
  const Expr *defaultStreamIn(const CallExpr *Call) const {
    const CallExpr *Carrier = carrierOf(Call);
    // A container of streams starts no work.
    if (!Carrier || libraryNamespace(Call) == "std" ||
        libraryCallee(Call).contains("CallConfiguration") ||
        libraryCallee(Call).starts_with("cudaEventRecord"))
      return nullptr;
    for (auto [Index, Argument] : llvm::enumerate(Carrier->arguments())) {
      const auto *Default = dyn_cast<CXXDefaultArgExpr>(Argument);
      const Expr *Given = Default ? Default->getExpr() : Argument;
      bool TakesStream =
          Carrier == Call ? isStream(Argument->getType()) : Index == 3;
      if (TakesStream && isNull(Given->IgnoreParenImpCasts()))
        return Argument;
    }
    return nullptr;
  }

  /// A blocking copy is mostly meant to block, unless work is under way.
  bool strays(const CallExpr *Call, bool IsBusy) const {
    StringRef Name = libraryCallee(Call);
    return (defaultStreamIn(Call) && !asksForSize(Call)) ||
           Name == "cudaMemset" || (IsBusy && Name == "cudaMemcpy");
  }

  /// Given no workspace, CUB only says how large one has to be.
  bool asksForSize(const CallExpr *Call) const {
    if (libraryNamespace(Call) != "cub" || Call->getNumArgs() == 0)
      return false;
    const Expr *Workspace = Call->getArg(0)->IgnoreParenCasts();
    if (const VarDecl *Variable = asVariable(Workspace);
        Variable && Variable->isLocalVarDecl() && Variable->hasInit() &&
        analysis().usesOf(Variable).take_front().equals(Workspace))
      Workspace = Variable->getInit()->IgnoreParenCasts();
    return isNull(Workspace);
  }

  /// Whether the call lies in a branch on the stream, or is for a build that
  /// does without it.
  bool isChosen(const Stmt *Call, ArrayRef<const VarDecl *> Streams) const {
    Span Where = Edited->written().spelling(
        context().getSourceManager().getFileLoc(Call->getBeginLoc()));
    if (llvm::any_of(Streams, [&](const VarDecl *Stream) {
          return Edited->reach().Unread.isInOtherBranch(Stream->getName(),
                                                        Where);
        }))
      return true;
    for (const Stmt *S = Call; S; S = analysis().parentOf(S))
      if (const auto *If = dyn_cast<IfStmt>(S);
          If && !analysis().isWithin(Call, If->getCond()) &&
          llvm::any_of(Streams,
                       [&](auto *V) { return mentions(If->getCond(), V); }))
        return true;
    return false;
  }

  /// Whether \p Stream is known not to wait for the default one, as most do.
  bool isUnordered(const VarDecl *Stream) const {
    return context()
               .Idents.get("CUDA_API_PER_THREAD_DEFAULT_STREAM")
               .hasMacroDefinition() ||
           (!isa<ParmVarDecl>(Stream) &&
            contains(Stream->getInit(), [](const Stmt *S) {
              const FunctionDecl *Callee =
                  isa<CallExpr>(S) ? calleeOf(cast<Expr>(S)) : nullptr;
              return Callee &&
                     Callee->getNameAsString() == "getCurrentCUDAStream";
            }));
  }

  void reportStray(const CallExpr *Call, ArrayRef<const VarDecl *> Streams) {
    StringRef Stream = Streams[0]->getName();
    std::string What = isa<CUDAKernelCallExpr>(Call) ? "the launch of " : "";
    // The user's own function may start no work, or wait for what it starts.
    const FunctionDecl *Callee = calleeOf(Call);
    bool IsOwn = Callee && !isLibraryDecl(Callee) && !isKernel(Callee);
    Report &Found =
        report(
            Call, IsOwn ? Severity::Note : Severity::Warning,
            llvm::formatv("{0}{1} goes to the default stream, which need not "
                          "keep its order with '{2}'",
                          What, quote(Call->getCallee()), Stream))
            .related(Streams[0]->getLocation(), "the stream is given here")
            .advise("pass the stream that this work belongs to");
    if (!IsOwn && !isUnordered(Streams[0]))
      Found.lower("that matters if the stream is non-blocking or captured");
    if (Streams.size() == 1 && libraryCallee(Call) != "cudaMemcpy" &&
        !mayBeHiddenIn(hostFunctionOf(Call, analysis())->getBody(), Streams[0]))
      Found.fix(passStream(Call, Stream));
  }

  /// A stream that is non-blocking does not keep its order with these.
  bool isAwaitedOnDefaultStream(const CallExpr *Work) const {
    return llvm::any_of(
        callsIn(analysis().functionOf(Work)->getBody()),
        [&](const CallExpr *Call) {
          StringRef Name = libraryCallee(Call);
          if (!Call->getNumArgs() || !endsBefore(Work, Call, context()))
            return false;
          const Expr *Last = Call->getArg(Call->getNumArgs() - 1);
          return Name == "cudaMemcpy" ||
                 ((Name == "cudaStreamSynchronize" ||
                   Name == "cudaEventRecord") &&
                  (isa<CXXDefaultArgExpr>(Last) ||
                   isNull(Last->IgnoreParenImpCasts())));
        });
  }

  FixBuilder passStream(const CallExpr *Call, StringRef Stream) {
    FixBuilder Fix = startFix(Call);
    Fix.unsafeUnless("the work is not meant for the default stream");
    if (isAwaitedOnDefaultStream(Call))
      Fix.unsafeUnless("what waits for it later is moved to '" + Stream +
                       "' too");
    const Expr *Given = defaultStreamIn(Call);
    if (Given && !isa<CXXDefaultArgExpr>(Given)) {
      Fix.replace(Given->getSourceRange(), Stream);
      return Fix;
    }
    const Expr *Last = nullptr;
    std::string Added;
    for (const Expr *Argument : carrierOf(Call)->arguments()) {
      if (Argument == Given)
        break;
      if (!isa<CXXDefaultArgExpr>(Argument))
        Last = Argument;
      else if (isa<CUDAKernelCallExpr>(Call))
        Added += ", 0";
      else
        Fix.giveUp("other arguments before the stream are left out too");
    }
    if (!Given)
      Fix.replace(Call->getCallee()->getSourceRange(), "cudaMemsetAsync");
    if (Last)
      Fix.insertAfter(Last->getEndLoc(), Added + ", " + Stream);
    else
      Fix.insertBefore(Call->getRParenLoc(), Stream);
    if (isInLambda(Call))
      Fix.unsafeUnless("the lambda captures '" + Stream + "'");
    return Fix;
  }

  std::shared_ptr<CheckedUnit> Edited;
};

RegisterCheck<WrongStreamCheck>
    Entry({"cuda-wrong-stream", CheckKind::Correctness, CheckSide::Host});

} // namespace
} // namespace warplint
