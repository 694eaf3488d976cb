#pragma once

#include "Analysis/KernelModel.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace warplint {

/// `Left Operator Right` for integers, or nothing for an operator such as `=`.
std::optional<Poly> integerOperation(clang::BinaryOperatorKind Operator,
                                     const Poly &Left, const Poly &Right,
                                     AtomTable &Atoms, const clang::Stmt *Code);

/// Fills a KernelModel by running the kernel on symbols.
class KernelRun {
public:
  KernelRun(KernelModel &Model, DeviceAnalysis &Analysis)
      : Model(Model), Atoms(Model.Atoms), Analysis(Analysis),
        Context(Analysis.context()) {}

  void run();

private:
  /// What an lvalue designates.
  struct Place {
    enum Kind { Memory, Variable, Temporary } Is;
    /// The address, or a temporary's value.
    Poly Value;
    const clang::VarDecl *Followed = nullptr;
  };
  /// The value of each followed variable, or null while it has none.
  using State = std::vector<const Poly *>;

  /// A loop or a switch that is being run.
  struct JumpTarget {
    const clang::Stmt *Code;
    const Region *Outside;
    /// The variables that change in it, with their values at its head.
    std::vector<std::pair<const clang::VarDecl *, Atom *>> Heads;
    /// What decides how far it runs.
    std::vector<Poly> Controls;
    bool IsBroken = false;
    /// A jump leaves the code after it out.
    bool IsBypassed = false;
  };
  struct Result {
    Poly Condition;
    Place Returned;
  };
  struct Frame {
    const clang::FunctionDecl *Function;
    const Region *Start;
    Place This;
    std::vector<JumpTarget> Targets;
    std::vector<Result> Results;
  };

  // Statements, in KernelRun.cpp. Each returns the condition under which the
  // next statement is reached.

  Poly statement(const clang::Stmt *S);
  Poly dispatch(const clang::Stmt *S);
  Poly sequence(llvm::ArrayRef<const clang::Stmt *> Statements);
  Poly branch(const clang::Stmt *Code, const Poly &Condition,
              llvm::function_ref<Poly()> Then, llvm::function_ref<Poly()> Else);
  Poly loop(const clang::Stmt *Loop);
  void findInductions(Region &Rounds);
  std::optional<Poly> stepOf(const clang::VarDecl *Variable,
                             const Region &Rounds);
  Poly switchStatement(const clang::SwitchStmt *Switch);
  void openTarget(const clang::Stmt *Code);
  void arriveAt(JumpTarget &Target);
  Poly closeTarget();
  void jump(const clang::Stmt *S);
  void declare(const clang::VarDecl *Local);
  void initialize(const clang::VarDecl *Variable, const Poly &Value,
                  const clang::Stmt *Code);
  Region &enter(Region::Kind Kind, const clang::Stmt *Code, Poly Condition);
  Poly conditionSince(const Region *Outside);
  bool isFollowed(const clang::VarDecl *Variable);
  const Poly *&slot(const clang::VarDecl *Variable);
  void set(const clang::VarDecl *Variable, Poly Value);
  void giveUp(llvm::StringRef Why);
  bool canGoOn();

  // Expressions, in KernelRunExpressions.cpp.

  Poly value(const clang::Expr *E);
  Poly compute(const clang::Expr *E);
  /// Evaluates \p E for its effects.
  void discard(const clang::Expr *E);
  Poly cast(const clang::CastExpr *Cast);
  Poly convert(const Poly &Value, clang::QualType From, clang::QualType To);
  Poly unary(const clang::UnaryOperator *Unary);
  Poly binary(const clang::BinaryOperator *Binary);
  Poly arithmetic(clang::BinaryOperatorKind Operator, const clang::Expr *E,
                  const Poly &Left, clang::QualType LeftType, const Poly &Right,
                  clang::QualType RightType);
  Poly choice(const clang::ConditionalOperator *Choice);
  Poly function(const llvm::Twine &Name, std::vector<Poly> Operands,
                clang::QualType Type = {});
  Poly opaque(const clang::Stmt *Code, std::vector<Poly> Operands,
              unsigned Dependence = 0);

  // Memory, in KernelRunPlaces.cpp.

  Place place(const clang::Expr *E);
  Place locate(const clang::Expr *E);
  Place named(const clang::VarDecl *Variable, const clang::Expr *E);
  Place member(const clang::MemberExpr *Member);
  Place assign(const clang::Expr *E, Poly *Before = nullptr);
  Poly addressOf(const Place &Where);
  Poly load(const Place &From, const clang::Expr *E);
  void store(const Place &To, const Poly &Value, const clang::Expr *E);
  Event &access(Event::Kind Kind, const clang::Stmt *Code, const Poly &Address,
                clang::QualType Type);
  Event &record(Event::Kind Kind, const clang::Stmt *Code);
  MemorySpace spaceOf(const Poly &Address);
  bool isReadOnly(const Poly &Address);
  int64_t sizeOf(clang::QualType Type) const;

  // Calls, in KernelRunCalls.cpp. A result that is no reference is a temporary.

  Place call(const clang::Expr *Call);
  Place inlined(const clang::Expr *Call, const clang::FunctionDecl *Callee);
  void noteCopy(const clang::CXXRecordDecl *Lambda,
                const clang::VarDecl *Variable);
  Place joinResults(const clang::Expr *Call, std::vector<Result> &Results);
  Place unfollowed(const clang::Expr *Call, const clang::FunctionDecl *Callee);
  std::optional<Place> knownFunction(const clang::CallExpr *Call);
  std::optional<Place> accessorElement(const clang::CallExpr *Call);
  Place libraryAssignment(const clang::CXXOperatorCallExpr *Call);
  Place objectPlace(const clang::Expr *Object);
  void assembly(const clang::GCCAsmStmt *Assembly);

  KernelModel &Model;
  AtomTable &Atoms;
  DeviceAnalysis &Analysis;
  clang::ASTContext &Context;

  llvm::DenseMap<const clang::VarDecl *, unsigned> SlotNumbers;
  std::vector<const clang::VarDecl *> SlotOwners;
  std::deque<Poly> Stored;
  State Current;
  llvm::DenseMap<const clang::VarDecl *, Place> References;
  /// What each lambda has copied of the variables that may change. Null for one
  /// that is not followed.
  std::map<const clang::CXXRecordDecl *,
           llvm::SmallDenseMap<const clang::VarDecl *, const Poly *>>
      Copies;
  std::deque<Frame> Frames;
  const Region *Here = nullptr;
  /// Evaluations are not recorded while a loop's steps are worked out.
  bool IsProbing = false;
  unsigned Depth = 0;
  unsigned Steps = 0;
};

} // namespace warplint
