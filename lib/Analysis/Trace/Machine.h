#pragma once

#include "Analysis/Trace/Trace.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace warplint::trace {

/// What all runs in one unit share.
struct Setting {
  explicit Setting(DeviceAnalysis &Analysis) : Analysis(Analysis) {}

  DeviceAnalysis &Analysis;
  Guards Assumptions;
  /// The host functions that launch or allocate, or call one that does.
  llvm::DenseSet<const clang::FunctionDecl *> LeadsToDevice;
  /// The functions that some run went through to their end.
  llvm::DenseSet<const clang::FunctionDecl *> Entered;
  llvm::DenseMap<const clang::Expr *, std::optional<int64_t>> Constants;
};

/// Runs a host function as one thread, or a kernel as one block, into a Trace.
///
/// An lvalue evaluates to its address, and so does a value of class type.
class Machine {
public:
  Machine(Setting &Unit, Trace &Out);

  void runHost(const clang::FunctionDecl *Function);
  void runKernel();

private:
  using Expr = clang::Expr;
  using Stmt = clang::Stmt;
  using QualType = clang::QualType;

  struct Split {
    Path True, False;
  };
  /// The paths that jumped to the end of a loop, a switch or a round.
  using Jumps = llvm::SmallVector<Path, 2>;
  struct Frame {
    const clang::FunctionDecl *Function;
    Value This;
    /// Where `return` puts its value.
    Value Result;
    Jumps Returns, Gotos;
    /// The object of a lambda, whose This is that of the code around it.
    std::optional<Value> Closure;
  };
  using CellKey = std::pair<Object *, int64_t>;

  // Statements.cpp
  void run(const Stmt *S);
  void runBlock(const clang::CompoundStmt *Block);
  void runIf(const clang::IfStmt *If);
  void runSwitch(const clang::SwitchStmt *Switch);
  void runReturn(const clang::ReturnStmt *Return);
  void runLabel(const clang::LabelStmt *Label);
  void runAssembly(const clang::GCCAsmStmt *Assembly);
  void declare(const clang::VarDecl *Variable);
  void jump(Jumps *To);
  Path rejoin(Jumps &Paths);
  Split split(const Expr *Condition);
  Split splitOn(const Value &Truth);

  // Loops.cpp
  void runLoop(const Stmt *Loop);
  void runRound(const Stmt *Loop, bool IsSummary, Jumps &Exits);
  void summarize(const Stmt *Loop, size_t RoundStart, Jumps &Exits);
  std::optional<Value> lastCounterOf(const Stmt *Loop);
  void summarizeToEnd(const Stmt *Loop, size_t RoundStart, Jumps &Exits);
  Value widen(const Value &Before, const Value &After);

  // Expressions.cpp
  Value evaluate(const Expr *E);
  Value evaluateNode(const Expr *E);
  Value evaluateName(const clang::DeclRefExpr *Name);
  Value evaluateMember(const clang::MemberExpr *Member);
  Value fieldOf(const Value &Whole, const clang::FieldDecl *Field,
                const Expr *Code);
  Value evaluateSubscript(const clang::ArraySubscriptExpr *Element);
  Value evaluateChoice(const clang::ConditionalOperator *Choice);
  Value evaluateLogic(const Expr *E);
  Value evaluateCast(const clang::CastExpr *Cast);
  Value evaluateUnfollowed(const Expr *E);
  Value launchVariable(LaunchVariable Which);
  Value launchVector(const Expr *Call, LaunchVariable::Kind Which);
  std::optional<int64_t> constant(const Expr *E);

  // Operators.cpp
  Value evaluateUnary(const clang::UnaryOperator *Unary);
  Value evaluateBinary(const clang::BinaryOperator *Binary);
  Value update(const Expr *Target, clang::BinaryOperatorKind Operator,
               const Value &Operand, QualType Computed, const Expr *Whole);
  Value arithmetic(clang::BinaryOperatorKind Operator, const Value &A,
                   const Value &B, QualType Type, const Expr *Code);
  Value comparison(const clang::BinaryOperator *Binary, Value A, Value B);
  Value convertInteger(const clang::CastExpr *Cast, Value From);
  Value convertReal(const clang::CastExpr *Cast, const Value &From);
  Value truthOf(const Value &V, const Expr *Code);
  Value advance(const Value &Pointer, const Value &Count, int64_t Bytes);
  Value offset(const Value &Pointer, const Value &Count, int64_t Bytes,
               const Expr *Written);
  Value fit(const Value &V, QualType Type);
  void noteLargest(const Expr *E, const Value &V);
  void noteOverflow(const Expr *E, Value &Exact, int64_t Min, int64_t Max);

  // Locals.cpp
  Object *create(MemorySpace Space, const clang::ValueDecl *Declared);
  Object *objectFor(const clang::ValueDecl *Declared);
  Object *createGlobal(const clang::VarDecl *Variable);
  Value temporary(const void *Owner);
  Value readLocal(const Value &Address, unsigned Bytes);
  Value readCell(const Cell &From, std::optional<Value> Older);
  void writeLocal(const Value &Address, unsigned Bytes, const Value &V);
  void blur(Object &Local, const Value &With);
  Value choose(const Path &Where, const Value &There, const Value &Elsewhere,
               bool IsSure);
  void escape(const Value &Pointer);
  void forgetEscaped();
  Value fresh();
  Value freshInEachThread();

  // Memory.cpp
  Value load(const Value &Address, QualType Type, const Expr *Code,
             Event::Kind Kind = Event::Read);
  void store(const Value &Address, QualType Type, const Value &V,
             const Expr *Code, Event::Kind Kind = Event::Write);
  void copy(const Value &To, const Value &From, QualType Type,
            const Expr *ToCode, const Expr *FromCode);
  Value digest(const Value &Address, QualType Type, const Expr *Code);
  Value markStale(Value Loaded, const Value &Address, unsigned Bytes,
                  const Expr *Code);
  uint32_t addStaleRead(const Expr *Code, const Object *From, unsigned Thread,
                        std::optional<int64_t> Offset);
  void markWritten(const Value &Address, unsigned Bytes, const Value &V);
  void markStored(const Value &V, const Expr *Code);
  Event &emit(Event::Kind Kind, const Expr *Code);
  void keepIfOverrun(Event Access);
  void emitAccess(Event::Kind Kind, const Value &Address, QualType Type,
                  const Value &Data, const Expr *Code);
  unsigned sizeOf(QualType Type) const;

  // Calls.cpp
  void initialize(const Value &Address, QualType Type, const Expr *Init);
  void initializeList(const Value &Address, const clang::InitListExpr *List);
  void construct(const Value &Address, const clang::CXXConstructExpr *Call);
  Value evaluateCall(const clang::CallExpr *Call);
  const clang::FunctionDecl *followed(const clang::FunctionDecl *Callee);
  Value enter(const clang::FunctionDecl *Function, const Value &This,
              llvm::ArrayRef<Value> Arguments, const Expr *Call);
  void bind(const clang::ParmVarDecl *Parameter, const Value &Argument);
  void initializeMembers(const clang::CXXConstructorDecl *Constructor);

  // Closures.cpp
  Value evaluateLambda(const clang::LambdaExpr *Lambda);
  std::optional<Value> capturedAs(const clang::DeclRefExpr *Name);
  void openClosure(const clang::CXXRecordDecl *Class);

  // Launches.cpp
  struct Invocation;
  void launch(const clang::CUDAKernelCallExpr *Call);
  void callLaunch(const Invocation &Call);
  void callLaunchEx(const Invocation &Call);
  Launch &addLaunch(const clang::CallExpr *Call, const Value &Kernel,
                    llvm::ArrayRef<Value> Configuration);
  Value snapshot(const Value &V, QualType Type);
  Value import(const Value &OnHost);

  // Library.cpp
  struct Invocation {
    const Expr *Code;
    const clang::FunctionDecl *Callee;
    llvm::StringRef Name;
    const Expr *Receiver;
    Value This;
    llvm::ArrayRef<const Expr *> Written;
    llvm::SmallVector<Value, 4> Arguments;
  };
  Value callUnfollowed(const Invocation &Call);
  std::optional<Value> callKnown(const Invocation &Call);
  std::optional<Value> callRuntime(const Invocation &Call);
  Value callAtomic(const Invocation &Call);
  Value callOpaque(const Invocation &Call);
  Value operand(const Invocation &Call, unsigned Index);
  Value resultOf(const Expr *Call, const Value &V);
  Value vectorOf(const Expr *Call, llvm::ArrayRef<Value> Parts);

  // Collectives.cpp
  std::optional<Value> callCollective(const Invocation &Call);
  std::optional<Value> callGroup(const Invocation &Call);
  Value shuffle(const Invocation &Call);
  Value combineGroups(const Value &V, unsigned Size);
  Value threadRank();
  void barrier(const Expr *Call);
  void warpCall(const Expr *Call, const Value &Mask, const Value &From);

  bool isOnHost() const { return !Out.Of; }
  bool hasAllThreads() const { return (Now.Active | Ended).count() == Width; }

  Setting &Unit;
  DeviceAnalysis &Analysis;
  clang::ASTContext &Context;
  Trace &Out;
  unsigned Width = 1;

  Path Now;
  Threads Ended;
  const Place *Here = nullptr;
  std::deque<Frame> Frames;
  Jumps *Breaks = nullptr, *Continues = nullptr;
  /// Counts the calls that do not return, and the `return`s and `goto`s.
  unsigned Halts = 0, Departures = 0;
  /// The guard of the outermost round that stands for many, if in one.
  const Guard *Summary = nullptr;
  unsigned Nesting = 0;
  int64_t WorkLeft;
  /// Counts shared accesses, collectives and launches: what makes the rounds of
  /// a loop worth following.
  unsigned Notable = 0;
  uint64_t Seed, Epoch = 0;
  uint8_t TestedSources = 0;

  llvm::DenseMap<const void *, Object *> Objects;
  Object *DynamicShared = nullptr;
  llvm::SetVector<Object *> Escaped;
  std::vector<CellKey> WrittenCells;
  llvm::DenseMap<const Expr *, unsigned> GlobalEvents;
  llvm::DenseSet<const Stmt *> LoopsRunToEnd;
  std::map<std::pair<unsigned, unsigned>, Value> LaunchVariables;
  /// For each size of tile, that of the group that was cut into such tiles.
  /// Zero if that is not known, or differs.
  llvm::SmallDenseMap<unsigned, unsigned> TileParents;
};

} // namespace warplint::trace
