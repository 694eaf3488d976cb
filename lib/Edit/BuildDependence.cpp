#include "Edit/EditReach.h"
#include "Edit/EditedUnit.h"
#include "Edit/NameLookup.h"
#include "Edit/Operands.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

static std::string asOthersDefine(const Twine &Name) {
  return ("'" + Name + "' as other builds define it").str();
}

std::optional<Span> fileTextOf(SourceRange Range, EditedUnit &Unit) {
  if (Range.isInvalid())
    return std::nullopt;
  Range =
      Unit.context().getSourceManager().getExpansionRange(Range).getAsRange();
  return Unit.written().locate(Range, Range.getBegin());
}

std::string BuildDependence::inText(Span Where, ArrayRef<StringRef> Except) {
  for (const VaryingText::Place &Place : Unit.reach().Varying.placesIn(Where)) {
    if (!Place.Macro)
      return "the other branches of the '#if' in its statement";
    if ((NeedsValues || !Place.Macro->IsNumber) &&
        !llvm::is_contained(Except, Place.Name))
      return asOthersDefine(Place.Name);
  }
  return "";
}

/// Prefers the text as it is spelled, which may lie in a macro's argument.
std::string BuildDependence::inText(SourceRange Range) {
  std::optional<Span> Where = Unit.written().locate(Range, Range.getEnd());
  if (!Where || Unit.written().isInMacroBody(Range.getEnd()))
    Where = fileTextOf(Range, Unit);
  return Where ? inText(Unit.reach().Varying.withNeighbours(*Where)) : "";
}

std::string BuildDependence::inTextAround(Span Edited, SourceLocation Anchor) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  VaryingText &Varying = Unit.reach().Varying;
  std::string Found = inText(Varying.statementsAround(Edited));
  while (Found.empty() && Anchor.isMacroID()) {
    if (Sources.isMacroArgExpansion(Anchor)) {
      Anchor = Sources.getImmediateSpellingLoc(Anchor);
      continue;
    }
    // Where this macro is defined otherwise, the edited body is not compiled.
    SourceRange Use = Sources.getImmediateExpansionRange(Anchor).getAsRange();
    Anchor = Use.getBegin();
    Span Name = Unit.written().spelling(Anchor);
    Span Whole = Unit.written().locate(Use, Anchor).value_or(Name);
    Found = inText(Varying.statementsAround(Whole), Unit.written().text(Name));
  }
  return Found;
}

std::string BuildDependence::inDeclarations(const Stmt *Code) {
  return Code ? Trees.find(Code, [&](const Stmt *S) { return inNode(S); }) : "";
}

std::string BuildDependence::inCode(const Stmt *Code) {
  std::string Found = inText(Code->getSourceRange());
  return Found.empty() ? inDeclarations(Code) : Found;
}

static bool maySteer(const VaryingText::Place &Place) {
  static constexpr StringRef Keywords[] = {"asm",      "__asm__", "break",
                                           "continue", "for",     "goto",
                                           "if",       "return",  "while"};
  return Place.Macro && llvm::any_of(Keywords, [&](StringRef Word) {
           return Place.Macro->Words.contains(Word);
         });
}

std::string BuildDependence::onWayTo(const Stmt *Code) {
  DeviceAnalysis &Analysis = Unit.analysis();
  // What follows in a loop comes before the next round.
  SourceLocation End = Code->getBeginLoc();
  for (const Stmt *Loop = Code; (Loop = Analysis.enclosingLoop(Loop));)
    End = Loop->getEndLoc();
  std::optional<Span> Way = fileTextOf(
      {Analysis.functionOf(Code)->getBody()->getBeginLoc(), End}, Unit);
  if (!Way || Unit.reach().Unread.hasBranchIn(*Way))
    return "the other branches of the '#if' on the way to it";
  for (const VaryingText::Place &Place : Unit.reach().Varying.placesIn(*Way))
    if (maySteer(Place))
      return asOthersDefine(Place.Name);
  for (const Expr *Condition : Analysis.controllingConditions(Code))
    if (std::string Found = inCode(Condition); !Found.empty())
      return Found;
  return "";
}

std::string BuildDependence::inNode(const Stmt *S) {
  if (const auto *Declaration = dyn_cast<DeclStmt>(S))
    for (const Decl *D : Declaration->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        if (std::string Found = inObject(Variable->getType(), D->getLocation());
            !Found.empty())
          return Found;
  const auto *E = dyn_cast<Expr>(S);
  if (!E || E->getType().isNull())
    return "";
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(E))
    return inObject(Size->getTypeOfArgument(), E->getExprLoc());
  if (E->getType()->getAs<SubstTemplateTypeParmType>() ||
      (NeedsValues && isa<SubstNonTypeTemplateParmExpr>(E)))
    if (std::string Found = inCallersOf(Unit.analysis().functionOf(E));
        !Found.empty())
      return Found;
  const NamedDecl *Named = nullptr;
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    Named = Name->getDecl();
  else if (const auto *Member = dyn_cast<MemberExpr>(E))
    Named = Member->getMemberDecl();
  else if (const auto *Construction = dyn_cast<CXXConstructExpr>(E))
    Named = Construction->getConstructor();
  else if (!isa<ExplicitCastExpr, ArraySubscriptExpr, UnaryOperator, CallExpr>(
               E))
    return "";
  std::string Found = inType(E->getType(), E->getExprLoc());
  return Found.empty() && Named ? inUse(Named, E->getExprLoc()) : Found;
}

namespace {
/// The aliases and constants in a type, also behind pointers and in template
/// arguments.
struct NameFinder : ConstDynamicRecursiveASTVisitor {
  bool VisitTypedefType(const TypedefType *Alias) override {
    Names.push_back(Alias->getDecl());
    return TraverseType(Alias->desugar());
  }
  bool VisitUsingType(const UsingType *Alias) override {
    return TraverseType(Alias->desugar());
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    if (!isa<ParmVarDecl, FunctionDecl>(Name->getDecl()))
      Names.push_back(Name->getDecl());
    return true;
  }
  SmallVector<const NamedDecl *> Names;
};
} // namespace

std::string BuildDependence::inType(QualType Type, SourceLocation Use) {
  if (Type.isCanonical())
    return "";
  auto [Names, IsNew] = NamesInTypes.try_emplace(Type.getTypePtr());
  if (IsNew) {
    NameFinder Finder;
    Finder.TraverseType(Type);
    Names->second = std::move(Finder.Names);
  }
  for (const NamedDecl *Named : Names->second)
    if (std::string Found = inUse(Named, Use); !Found.empty())
      return Found;
  return "";
}

/// A class may have other fields, or a destructor.
std::string BuildDependence::inObject(QualType Type, SourceLocation Use) {
  const RecordDecl *Class = Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  Class = Class ? Class->getDefinition() : nullptr;
  std::optional<Span> Text =
      Class ? fileTextOf(Class->getBraceRange(), Unit) : std::nullopt;
  if (Text && Unit.written().isUserFile(Text->File) &&
      Unit.reach().Unread.hasBranchIn(*Text))
    return asOthersDefine(Class->getNameAsString());
  return inType(Type, Use);
}

/// A template's arguments come from its calls.
std::string BuildDependence::inCallersOf(const FunctionDecl *Function) {
  if (!Function)
    return "";
  Function = outermostFunction(Function);
  if (Depth > MaxNesting)
    return asOthersDefine(Function->getNameAsString());
  if (auto [Known, IsNew] = Callers.try_emplace(Function); !IsNew)
    return Known->second;
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  SmallVector<const Expr *> Calls(Unit.analysis().callsOf(Function));
  llvm::append_range(Calls, Unit.analysis().launchesOf(Function));
  for (const Expr *Call : Calls)
    if (std::string Found = inCall(Call); !Found.empty())
      return Callers[Function] = Found;
  return "";
}

std::string BuildDependence::inCall(const Expr *Call) {
  std::string Found = inDeclarations(objectOf(Call));
  // Only the types of its arguments take part in deduction.
  for (const Expr *Argument : argumentsOf(Call))
    if (Found.empty())
      Found = Unit.reach().OnTypes.inDeclarations(Argument);
  const auto *Plain = dyn_cast<CallExpr>(Call);
  const Expr *Callee = Plain ? Plain->getCallee()->IgnoreImpCasts() : nullptr;
  ArrayRef<TemplateArgumentLoc> Explicit;
  if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(Callee))
    Explicit = Name->template_arguments();
  else if (const auto *Member = dyn_cast_or_null<MemberExpr>(Callee))
    Explicit = Member->template_arguments();
  for (const TemplateArgumentLoc &Written : Explicit) {
    const TemplateArgument &Argument = Written.getArgument();
    if (Found.empty())
      Found = inText(Written.getSourceRange());
    if (Found.empty() && Argument.getKind() == TemplateArgument::Type)
      Found = inType(Argument.getAsType(), Written.getLocation());
    if (Found.empty() && Argument.getKind() == TemplateArgument::Expression)
      Found = inDeclarations(Argument.getAsExpr());
  }
  return Found;
}

std::string BuildDependence::inUse(const NamedDecl *D, SourceLocation Use) {
  if (Use.isInvalid())
    return "";
  UnreadText &Unread = Unit.reach().Unread;
  if (isLibraryDecl(D))
    return NeedsValues && isa<VarDecl, EnumConstantDecl>(D) &&
                   D->isDefinedOutsideFunctionOrMethod() &&
                   Unread.followsArchitecture(D->getLocation())
               ? asOthersDefine(D->getNameAsString())
               : "";
  // A function or field that only one branch has is missing from other builds,
  // not different. Anything else may come from another file there.
  if (Unread.dependsOnBuild(D->getLocation(), Use) &&
      (!isa<FunctionDecl, FieldDecl>(D) || Unread.isDeclaredTwice(D)))
    return asOthersDefine(D->getNameAsString());
  const auto *Instance =
      dyn_cast<ClassTemplateSpecializationDecl>(D->getDeclContext());
  if ((isa<FunctionDecl>(D) && Unread.mayHaveRival(D, Use)) ||
      (Instance &&
       Unread.mayHaveRival(Instance->getSpecializedTemplate(), Use)))
    return asOthersDefine(D->getNameAsString());
  if (Depth > MaxNesting ||
      Unit.reach().Definitions.isInChosenHeader(D->getLocation(), Use))
    return asOthersDefine(D->getNameAsString());
  // The entry also ends recursion.
  if (auto [Known, IsNew] = Declarations.try_emplace(D); !IsNew)
    return Known->second;
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  std::string Found = inDefinition(D);
  return Declarations[D] = Found;
}

std::string BuildDependence::inDefinition(const NamedDecl *D) {
  if (const auto *Variable = dyn_cast<VarDecl>(D))
    return inVariable(Variable);
  if (const auto *Function = dyn_cast<FunctionDecl>(D))
    return inFunction(Function);
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(D);
      Enumerator && NeedsValues)
    return inEnumerator(Enumerator);
  return inText(D->getSourceRange());
}

/// One without a value counts on from the last that has one.
std::string BuildDependence::inEnumerator(const EnumConstantDecl *Enumerator) {
  const EnumConstantDecl *Start = nullptr;
  for (const EnumConstantDecl *Each :
       cast<EnumDecl>(Enumerator->getDeclContext())->enumerators()) {
    if (!Start || Each->getInitExpr())
      Start = Each;
    if (Each == Enumerator)
      break;
  }
  if (!Start)
    return "";
  std::string Found =
      inText(SourceRange(Start->getBeginLoc(), Enumerator->getEndLoc()));
  return Found.empty() ? inDeclarations(Start->getInitExpr()) : Found;
}

std::string BuildDependence::inVariable(const VarDecl *Variable) {
  EditReach &Reach = Unit.reach();
  if (Variable->hasAttr<CUDASharedAttr>())
    if (std::string Found =
            inObject(Variable->getType(), Variable->getLocation());
        !Found.empty())
      return Found;
  bool NeedsInitializer =
      NeedsValues || Variable->getType()->getContainedDeducedType();
  if (std::string Found =
          inText(NeedsInitializer ? Variable->getSourceRange()
                                  : SourceRange(Variable->getBeginLoc(),
                                                Variable->getLocation()));
      !Found.empty() || !NeedsInitializer)
    return Found;
  if (!Variable->isLocalVarDeclOrParm())
    return inDeclarations(Variable->getAnyInitializer());

  std::optional<Span> Scope =
      fileTextOf({Variable->getLocation(),
                  cast<Decl>(Variable->getDeclContext())->getEndLoc()},
                 Unit);
  if (Reach.Unread.hasUnreadWrite(Variable) ||
      (Scope && Reach.Varying.mayWrite(Variable, *Scope)))
    return asOthersDefine(Variable->getNameAsString());
  const Expr *Value = Unit.analysis().singleDefinition(Variable);
  if (Value)
    return inCode(Value);
  std::string Found = inDeclarations(Variable->getInit());
  return Found.empty() && NeedsValues ? inAssignmentsTo(Variable) : Found;
}

/// A counter's values also come from the test of its loop.
std::string BuildDependence::inAssignmentsTo(const VarDecl *Local) {
  DeviceAnalysis &Analysis = Unit.analysis();
  llvm::SmallSetVector<const Stmt *, 4> Sources;
  for (const Expr *Use : Analysis.usesOf(Local)) {
    const Stmt *User = userOf(Use, Analysis);
    if (asVariable(assignedBy(User)) != Local)
      continue;
    Sources.insert(User);
    const Stmt *Loop = Analysis.enclosingLoop(User);
    const Expr *Test = Loop ? loopCondition(Loop) : nullptr;
    if (Test && mentions(Test, Local))
      Sources.insert(Test);
  }
  // Text comes first, since variables that lead back here know of no more.
  for (const Stmt *Each : Sources)
    if (std::string Found = inText(Each->getSourceRange()); !Found.empty())
      return Found;
  for (const Stmt *Each : Sources)
    if (std::string Found = inDeclarations(Each); !Found.empty())
      return Found;
  return "";
}

/// Another body may have other effects.
std::string BuildDependence::inFunction(const FunctionDecl *Function) {
  const FunctionDecl *Definition = Function->getDefinition();
  if (!Definition || Definition->isDefaulted())
    return "";
  std::optional<Span> Text = fileTextOf(Definition->getSourceRange(), Unit);
  if (Text && Unit.written().isUserFile(Text->File) &&
      Unit.reach().Unread.hasBranchIn(*Text))
    return asOthersDefine(Function->getNameAsString());
  std::string Found = inText(Definition->getSourceRange());
  return Found.empty() ? inDeclarations(Definition->getBody()) : Found;
}

} // namespace warplint
