#include "Analysis/SettledValue.h"
#include "Checks/Check.h"
#include "Checks/Correctness/Updates.h"
#include "Checks/Host/HostCode.h"
#include "Checks/Host/LocalBuffers.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds memory of the runtime that a function allocates for itself and loses.
class DeviceLeakCheck : public Check {
public:
  using Check::Check;

private:
  /// A program can lose this much in many calls before it notices.
  static constexpr int64_t FewBytes = 1 << 16;
  static constexpr size_t MaxListed = 32;
  static constexpr unsigned FewRounds = 8;

  void inspect(const BoundNodes &) override {
    llvm::MapVector<const FunctionDecl *, SmallVector<const LocalBuffer *>>
        Lost;
    for (const LocalBuffer &Buffer : analysis().shared<LocalBuffers>().All)
      if (isa<ParmVarDecl>(Buffer.Pointer) && !Buffer.has(PointerUse::Escape) &&
          !Buffer.has(PointerUse::Free) && !isLaunchedWith(Buffer))
        report(Buffer.Allocation, Severity::Warning,
               "'" + Buffer.Pointer->getName() +
                   "' is passed by value, so the caller never gets this memory")
            .atMacroUse()
            .advise("take the pointer by reference, or return it");
      else if (isLost(Buffer))
        Lost[analysis().functionOf(Buffer.Allocation)].push_back(&Buffer);
    for (const auto &[Function, Buffers] : Lost)
      if (!endsContext(Function) ||
          llvm::any_of(Buffers, [&](auto *Each) { return loopOf(*Each); }))
        reportLost(Function, Buffers);
  }

  /// A parameter that goes on to a kernel may just serve as a local.
  static bool isLaunchedWith(const LocalBuffer &Buffer) {
    return llvm::any_of(Buffer.Mentions, [](const LocalBuffer::Mention &Each) {
      return llvm::any_of(Each.Uses, [](const PointerUse &Use) {
        return !Use.Calls.empty() || isa<CUDAKernelCallExpr>(Use.Code);
      });
    });
  }

  /// A loop on the runtime's status tries again until it succeeds.
  static bool isStatus(const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    const EnumDecl *Enum =
        E && !E->getType().isNull() ? E->getType()->getAsEnumDecl() : nullptr;
    return Enum && Enum->getName() == "cudaError";
  }

  static bool calls(const Stmt *Code, ArrayRef<StringRef> Names) {
    return llvm::any_of(callsIn(Code), [&](const CallExpr *Call) {
      return llvm::is_contained(Names, libraryCallee(Call));
    });
  }

  static bool resetsDevice(const Stmt *Code) {
    return calls(Code, {"cudaDeviceReset", "cudaThreadExit"});
  }

  /// The loop that allocates \p Buffer in each of many rounds.
  const Stmt *loopOf(const LocalBuffer &Buffer) const {
    const Stmt *Loop = analysis().enclosingLoop(Buffer.Allocation);
    for (const Stmt *S = Buffer.Allocation; Loop && S != Loop;
         S = analysis().parentOf(S))
      if (const auto *If = dyn_cast<IfStmt>(S);
          isa<SwitchStmt>(S) ||
          (If && !analysis().isWithin(Buffer.Allocation, If->getCond())))
        return nullptr;
    if (!Loop)
      return nullptr;
    auto [Entry, IsNew] = MayEndSoon.try_emplace(Loop);
    if (IsNew)
      Entry->second =
          contains(Loop, llvm::IsaPred<BreakStmt, ContinueStmt>) ||
          contains(loopCondition(Loop), isStatus) || resetsDevice(Loop) ||
          (isa<ForStmt>(Loop) &&
           !roundsOf(cast<ForStmt>(Loop), FewRounds, analysis()).empty());
    return Entry->second ? nullptr : Loop;
  }

  bool isLost(const LocalBuffer &Buffer) const {
    const Stmt *Loop = loopOf(Buffer);
    // Memory that is never used may be there to fill the device.
    return !Buffer.Mentions.empty() && !Buffer.has(PointerUse::Escape) &&
           llvm::none_of(
               Buffer.Mentions, [&](const LocalBuffer::Mention &Each) {
                 return llvm::any_of(Each.Uses, [&](const PointerUse &Use) {
                   return Use.Is == PointerUse::Free &&
                          (!Loop || Use.Code != userCallOf(Each.Name) ||
                           analysis().isWithin(Each.Name, Loop));
                 });
               });
  }

  const Stmt *userCallOf(const Stmt *Name) const {
    while (Name && !isa<CallExpr>(Name))
      Name = analysis().parentOf(Name);
    return Name;
  }

  static bool endsContext(const FunctionDecl *Function) {
    return Function->isMain() || Function->isNoReturn() ||
           resetsDevice(Function->getBody());
  }

  void reportLost(const FunctionDecl *Function,
                  ArrayRef<const LocalBuffer *> Buffers) {
    auto Weight = [&](const LocalBuffer *Each) {
      return std::pair(
          loopOf(*Each) != nullptr,
          constantValue(Each->Size, context()).value_or(INT64_MAX));
    };
    const LocalBuffer &Lead = **llvm::max_element(
        Buffers, [&](auto *A, auto *B) { return Weight(A) < Weight(B); });
    Repetition Runs =
        loopOf(Lead) ? Repetition::Seen
                     : analysis().shared<HostCalls>().repetitionOf(Function);
    if (Runs == Repetition::None)
      return;
    std::string Others =
        Buffers.size() == 1 ? ""
        : Buffers.size() == 2
            ? ", and so is one more buffer"
            : llvm::formatv(", and so are {0} more buffers", Buffers.size() - 1)
                  .str();
    Report &Found =
        report(Lead.Allocation, Severity::Warning,
               llvm::formatv("'{0}' is allocated in each {1} and not freed{2}",
                             Lead.Pointer->getName(),
                             loopOf(Lead) ? "round" : "call", Others))
            .atMacroUse()
            .advise("free it after its last use, or allocate it once");
    FixBuilder Fix = startFix(Function->getBody());
    if (Buffers.size() > MaxListed)
      Fix.giveUp("there are too many buffers");
    for (const LocalBuffer *Each : Buffers.take_front(MaxListed)) {
      if (Each != &Lead)
        Found.related(Each->Allocation->getBeginLoc(),
                      "'" + Each->Pointer->getName() + "' is allocated here");
      freeAfterLastUse(*Each, Fix);
    }
    Fix.summarize("free after the last use");
    Fix.unsafeUnless("the host may wait for the device there");
    Found.fix(std::move(Fix));
    if (Runs != Repetition::Seen || Weight(&Lead).second < FewBytes)
      Found.lower("it matters only if the function runs often");
  }

  void freeAfterLastUse(const LocalBuffer &Buffer, FixBuilder &Fix) const {
    const Stmt *First = statementOf(Buffer.Allocation, analysis());
    const auto *Block = dyn_cast_or_null<CompoundStmt>(
        First ? analysis().parentOf(First) : nullptr);
    // Another local may still hold the pointer, so the block's end is the
    // place.
    if (!Block || Buffer.has(PointerUse::Free) ||
        Block != analysis().parentOf(declarationOf(Buffer.Pointer, Block)))
      return Fix.giveUp(
          "the pointer is used outside the block that allocates it");
    const Stmt *Last = Block->body_back();
    const auto *Return = dyn_cast<ReturnStmt>(Last);
    bool IsSettled =
        !Return || !Return->getRetValue() ||
        (!analysis().effectsOf(Return->getRetValue()).ReadsMemory &&
         analysis().isPure(Return->getRetValue()));
    if (!IsSettled || analysis().hasLabels(analysis().functionOf(Block)) ||
        llvm::any_of(Buffer.Mentions, [&](const LocalBuffer::Mention &Each) {
          return assignmentTo(Each.Name, analysis());
        }))
      return Fix.giveUp("no one place comes after all uses");
    const Stmt *Body = analysis().functionOf(Block)->getBody();
    if (Block != Body && llvm::any_of(Buffer.Mentions, [&](auto &Each) {
          return isCopied(Each.Name);
        }))
      return Fix.giveUp("another pointer may hold the buffer after the block");
    if (calls(Body, {"cudaStreamBeginCapture"}))
      return Fix.giveUp("a graph may use the buffer later");
    std::string Free = llvm::formatv(
        "{0}({1}{2});", Buffer.isPinned() ? "cudaFreeHost" : "cudaFree",
        Buffer.Pointer->getType()->getPointeeType().hasQualifiers() ? "(void *)"
                                                                    : "",
        Buffer.Pointer->getName());
    if (isa<ReturnStmt, BreakStmt, ContinueStmt>(Last))
      Fix.insertStatementBefore(Last, Free);
    else
      Fix.insertStatementAfter(Last, Free);
  }

  /// Whether the pointer that \p Name holds goes into another variable.
  bool isCopied(const Stmt *Name) const {
    const Stmt *User = analysis().parentOf(Name);
    while (isa_and_nonnull<Expr>(User) && !isa<CallExpr>(User) &&
           !assignedBy(User))
      User = analysis().parentOf(User);
    const auto *Call = dyn_cast_or_null<CallExpr>(User);
    return Call ? Call->getType()->isPointerType() ||
                      libraryCallee(Call) == "swap"
                : isa_and_nonnull<DeclStmt>(User) || assignedBy(User);
  }

  /// The statement of \p Block that declares \p Local, or else the block.
  static const Stmt *declarationOf(const VarDecl *Local,
                                   const CompoundStmt *Block) {
    const auto *Found = llvm::find_if(Block->body(), [&](const Stmt *S) {
      const auto *Declaration = dyn_cast<DeclStmt>(S);
      return Declaration && llvm::is_contained(Declaration->decls(), Local);
    });
    return Found == Block->body_end() ? Block : *Found;
  }

  mutable llvm::DenseMap<const Stmt *, bool> MayEndSoon;
};

RegisterCheck<DeviceLeakCheck> Entry({"cuda-device-leak",
                                      CheckKind::Correctness, CheckSide::Host});

} // namespace
} // namespace warplint
