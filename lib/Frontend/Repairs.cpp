#include "Frontend/Repairs.h"
#include "Frontend/Opening.h"
#include "Frontend/Outline.h"
#include "Frontend/SpelledTokens.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace warplint {
namespace {

/// Stands for __shared__ where Clang refuses it: on a variable with a
/// constructor, which nvcc does not run, and on an extern one of known size.
constexpr llvm::StringLiteral SharedLater = "warplint_shared";

constexpr llvm::StringLiteral BuiltInVectors[] = {"threadIdx", "blockIdx",
                                                  "blockDim", "gridDim"};

struct VariableVisitor : DynamicRecursiveASTVisitor {
  explicit VariableVisitor(llvm::function_ref<void(VarDecl &)> Visit)
      : Visit(Visit) {
    ShouldVisitTemplateInstantiations = true;
  }
  bool VisitVarDecl(VarDecl *Variable) override {
    Visit(*Variable);
    return true;
  }
  llvm::function_ref<void(VarDecl &)> Visit;
};

class RepairFinder {
public:
  RepairFinder(const Parse &Parsed, SourceFiles &Files)
      : Context(Parsed.context()), SM(Context.getSourceManager()), Files(Files),
        Text(SM, Context.getLangOpts()) {}

  void cure(const ParseError &Error);
  void cureShared(const VarDecl &Variable, const ParseError &Error);
  void repeatSides(const ParseError &Error, ArrayRef<OutlineEntry> Entries);
  void convertBuiltIn(SourceLocation Where);
  void befriendKernel(const ParseError &Error, ArrayRef<OutlineEntry> Entries);
  void mergeSides(const FunctionDecl &Function);

  std::vector<Repair> Repairs;

private:
  void add(SourceLocation Where, const Twine &Words, unsigned Erased = 0);
  void markForBothSides(const FunctionDecl &Function);
  void allowOnDevice(QualType Type);
  void postponeShared(SourceLocation Attribute);
  void convertBuiltIn(const ParseError &Error);
  void countInBytes(const ParseError &Error);
  void namePair(const ParseError &Error);
  void widenEnum(SourceLocation Name);

  ASTContext &Context;
  const SourceManager &SM;
  SourceFiles &Files;
  SpelledTokens Text;
};

void RepairFinder::add(SourceLocation Where, const Twine &Words,
                       unsigned Erased) {
  Where = SM.getSpellingLoc(Where);
  StringRef Name = SM.getFilename(Where);
  if (Name.empty())
    return;
  llvm::ErrorOr<SourceFile &> File = Files.load(Name);
  if (!File || (File->IsBuiltIn && Name != OpeningPath))
    return;
  unsigned Offset = File->Text.originalOffset(SM.getFileOffset(Where));
  if (!File->Text.hasInsertion(Offset))
    Repairs.push_back({&*File, Offset, Words.str(), Erased,
                       SM.isLoadedSourceLocation(Where)});
}

void RepairFinder::cure(const ParseError &Error) {
  if (Error.NarrowEnum.isValid())
    return widenEnum(Error.NarrowEnum);
  switch (Error.Id) {
  case diag::err_template_kw_missing:
    return add(Text.findName(Error.Where, Error.quotedName()), "template ");
  case diag::err_missing_dependent_template_keyword:
    return add(Error.Where, "template ");
  case diag::err_ovl_unresolvable:
    return add(Text.memberTemplateAt(Error.Where), "template ");
  case diag::err_bound_member_function:
    if (StringRef Name = Text.tokenAt(Error.Where);
        !Name.empty() && StringRef(Name.end()).ltrim().starts_with("<"))
      add(Error.Where, "template ");
    return;
  case diag::err_typename_missing:
  case diag::err_typename_missing_template:
    return add(Error.Where, "typename ");
  case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
    for (SourceLocation Operand : Error.Operands)
      if (Text.tokenAt(Operand) == "0")
        add(Operand, "(void *)");
    return;
  case diag::err_typecheck_pointer_arith_void_type:
    return countInBytes(Error);
  case diag::err_expected:
    if (Text.startsAsmOperand(Error.Where))
      add(Error.Where, ",");
    return;
  case diag::err_bad_reinterpret_cast_small_int:
    if (Text.tokenAt(Error.Where) == "(")
      add(Text.afterParentheses(Error.Where), "(unsigned long)");
    return;
  case diag::err_cuda_extern_shared:
    return postponeShared(Error.Where);
  case diag::err_decomp_decl_wrong_number_bindings:
  case diag::err_typecheck_invalid_operands:
  case diag::err_typecheck_cond_incompatible_operands:
  case diag::err_typecheck_nonviable_condition:
  case diag::err_ovl_no_viable_function_in_call:
    return convertBuiltIn(Error);
  case diag::err_found_in_dependent_base:
    return add(Error.Where, "this->");
  // After `using namespace std`, Clang's own std::malloc competes.
  case diag::err_ovl_ambiguous_call:
    if (llvm::is_contained({"malloc", "free"}, Text.tokenAt(Error.Where)) &&
        !Text.isQualified(Error.Where))
      add(Error.Where, " ::");
    return convertBuiltIn(Error);
  case diag::err_ovl_ambiguous_oper_binary:
    return namePair(Error);
  default:
    return;
  }
}

/// Where threadIdx or its kin must have nvcc's type: in a structured binding,
/// or as an operand from which a template deduces one.
void RepairFinder::convertBuiltIn(const ParseError &Error) {
  for (SourceLocation Operand : Error.Operands)
    convertBuiltIn(Operand);
  for (StringRef Name : BuiltInVectors)
    if (Error.Id == diag::err_ovl_no_viable_function_in_call ||
        Error.Id == diag::err_ovl_ambiguous_call ||
        (Error.Id == diag::err_decomp_decl_wrong_number_bindings &&
         StringRef(Error.Message).contains(("__cuda_builtin_" + Name).str())))
      convertBuiltIn(Text.findName(Error.Where, Name));
}

void RepairFinder::convertBuiltIn(SourceLocation Where) {
  StringRef Name = Where.isValid() ? Text.tokenAt(Where) : "";
  if (llvm::is_contained(BuiltInVectors, Name) &&
      !StringRef(Name.end()).ltrim().starts_with("."))
    add(Where, Name.ends_with("Dim") ? "(const dim3 &)" : "(const uint3 &)");
}

/// For `Void + n` and `Void += n`. In a template or a macro, the same text may
/// also stand for a pointer to something larger.
void RepairFinder::countInBytes(const ParseError &Error) {
  if (Error.Operands.size() == 1 && Error.Operands[0].isFileID() &&
      Error.Instantiations.empty())
    add(Error.Operands[0], Text.tokenAt(Error.Where).ends_with("=")
                               ? "(__warplint_bytes &)"
                               : "(__warplint_bytes)");
}

/// For `Pair = {x, y}`, where Clang also considers the pair's raw form.
void RepairFinder::namePair(const ParseError &Error) {
  for (StringRef Type : {"__half2", "__nv_bfloat162"})
    if (StringRef(Error.Message).contains(("'" + Type + "'").str()) &&
        Error.Operands.size() == 2 && Text.tokenAt(Error.Operands[1]) == "{")
      add(Error.Operands[1], " " + Type);
}

/// Older versions of Boost step past an enumeration's last value.
void RepairFinder::widenEnum(SourceLocation Name) {
  if (Context.getLangOpts().CPlusPlus11 && Text.tokenAt(Name) != "enum")
    add(SM.getSpellingLoc(Name).getLocWithOffset(Text.tokenAt(Name).size()),
        " : int");
}

void RepairFinder::postponeShared(SourceLocation Attribute) {
  SourceLocation Keyword = Attribute;
  while (Keyword.isMacroID() && Text.tokenAt(Keyword) != "__shared__")
    Keyword = SM.getImmediateMacroCallerLoc(Keyword);
  if (Text.tokenAt(Keyword) == "__shared__")
    add(Keyword, "__attribute__((annotate(\"" + SharedLater + "\")))",
        Text.tokenAt(Keyword).size());
}

void RepairFinder::markForBothSides(const FunctionDecl &Function) {
  for (const FunctionDecl *Each : Function.redecls())
    add(SM.getFileLoc(Each->getInnerLocStart()), "__host__ __device__ ");
}

/// nvcc never runs an empty constructor or destructor, so it may be the host's.
void RepairFinder::allowOnDevice(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return;
  for (const CXXMethodDecl *Method : Class->methods())
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(Method) &&
        Method->getMinRequiredArguments() == 0 && Method->isUserProvided() &&
        !Method->hasAttr<CUDADeviceAttr>()) {
      const FunctionDecl *Pattern = Method->getTemplateInstantiationPattern();
      markForBothSides(Pattern ? *Pattern : *Method);
    }
  for (const CXXBaseSpecifier &Base : Class->bases())
    allowOnDevice(Base.getType());
  for (const FieldDecl *Field : Class->fields())
    allowOnDevice(Field->getType());
}

void RepairFinder::cureShared(const VarDecl &Variable,
                              const ParseError &Error) {
  if (Error.Id == diag::err_shared_var_init)
    postponeShared(Variable.getAttr<CUDASharedAttr>()->getLocation());
  else
    allowOnDevice(Variable.getType());
}

/// For nvcc, a specialization or an instantiation has its template's sides.
void RepairFinder::repeatSides(const ParseError &Error,
                               ArrayRef<OutlineEntry> Entries) {
  for (const OutlineEntry &Entry : Entries) {
    const Decl &Original = *Entry.Declaration;
    if (!Entry.isDevice() || !Original.isTemplated() ||
        !llvm::is_contained(Error.Notes, Original.getLocation()))
      continue;
    SourceLocation Start = Text.afterTemplateKeyword(Error.Where);
    // The parameters of a template that is being defined come next.
    if (Start.isInvalid() ||
        llvm::is_contained({"class", "typename"}, Text.tokenAt(Start)))
      return;
    // Its own specifiers may name a side that the template lacks.
    if (SourceLocation Host = Text.findName(Start, "__host__");
        Host.isValid() && Host < Error.Where && Original.getAsFunction() &&
        !Original.hasAttr<CUDAHostAttr>())
      return markForBothSides(*Original.getAsFunction());
    return add(Start, Original.hasAttr<CUDAGlobalAttr>() ? " __global__ "
                      : Original.hasAttr<CUDAHostAttr>()
                          ? " __host__ __device__ "
                          : " __device__ ");
  }
}

/// For nvcc, a friend declaration need not repeat __global__.
void RepairFinder::befriendKernel(const ParseError &Error,
                                  ArrayRef<OutlineEntry> Entries) {
  SourceLocation Where = SM.getSpellingLoc(Error.Where);
  auto [File, Offset] = SM.getDecomposedLoc(Where);
  StringRef Before = SM.getBufferData(File).take_front(Offset).rtrim();
  if (Before.consume_back("void") && Before.rtrim().ends_with("friend") &&
      llvm::any_of(Entries, [&](const OutlineEntry &Entry) {
        return Entry.Declaration->hasAttr<CUDAGlobalAttr>() &&
               llvm::is_contained(Error.Notes,
                                  Entry.Declaration->getLocation());
      }))
    add(Where, "__global__ ");
}

/// nvcc joins the sides that a function's declarations name, where Clang sees
/// two functions.
void RepairFinder::mergeSides(const FunctionDecl &Function) {
  auto Sides = [](const FunctionDecl &F) {
    bool Device = isMarked<CUDADeviceAttr>(F);
    return std::pair(Device, !Device || isMarked<CUDAHostAttr>(F));
  };
  // A destructor has no overloads, so its last declaration decides.
  if (const FunctionDecl *First = Function.getPreviousDecl();
      First && isa<CXXDestructorDecl>(Function) && Sides(*First).first &&
      llvm::none_of(Function.specific_attrs<CUDADeviceAttr>(),
                    [](const Attr *A) { return !A->isInherited(); }))
    return markForBothSides(Function);
  if (Function.hasAttr<CUDAGlobalAttr>() || Function.getPreviousDecl() ||
      Function.getTemplateSpecializationKind() != TSK_Undeclared ||
      Function.getDeclContext()->isFunctionOrMethod())
    return;
  for (const NamedDecl *Found :
       Function.getDeclContext()->getRedeclContext()->lookup(
           Function.getDeclName())) {
    const FunctionDecl *Other = Found->getAsFunction();
    if (!Other || Other->isImplicit() || Other->hasAttr<CUDAGlobalAttr>() ||
        Sides(*Other) == Sides(Function) ||
        (Other->isDefined() && Function.isDefined()) ||
        !isUserCode(Other->getLocation(), SM) ||
        !Context.hasSameType(Other->getType(), Function.getType()))
      continue;
    markForBothSides(*Other);
    markForBothSides(Function);
  }
}

} // namespace

std::vector<Repair> findRepairs(const Parse &Parsed, SourceFiles &Files) {
  RepairFinder Finder(Parsed, Files);
  std::vector<OutlineEntry> Entries =
      outline(Parsed.context(), /*WithLambdas=*/false);
  llvm::DenseMap<SourceLocation, const ParseError *> ByPlace;
  for (const ParseError &Error : Parsed.log().Errors) {
    if (Error.Where.isValid())
      ByPlace[Error.Where] = &Error;
    if (Error.isUnmatchedRedeclaration())
      Finder.repeatSides(Error, Entries);
    if (Error.Id == diag::err_cuda_ovl_target ||
        Error.Id == diag::err_function_template_spec_no_match)
      Finder.befriendKernel(Error, Entries);
    Finder.cure(Error);
  }
  auto CureShared = [&](VarDecl &Variable) {
    if (const ParseError *Error = ByPlace.lookup(Variable.getLocation());
        Error && Variable.hasAttr<CUDASharedAttr>())
      Finder.cureShared(Variable, *Error);
  };
  if (!ByPlace.empty())
    VariableVisitor(CureShared).TraverseAST(Parsed.context());
  // Only in nvcc's type can a copy of threadIdx be changed.
  auto CureCopy = [&](VarDecl &Variable) {
    if (Variable.getType()->getContainedAutoType() && Variable.hasInit())
      Finder.convertBuiltIn(Variable.getInit()->getBeginLoc());
  };
  if (llvm::any_of(Parsed.log().Errors, [](const ParseError &Error) {
        return Error.Id == diag::err_no_accessor_for_property;
      }))
    VariableVisitor(CureCopy).TraverseAST(Parsed.context());
  for (const OutlineEntry &Entry : Entries)
    if (const auto *Function = dyn_cast<FunctionDecl>(Entry.Declaration))
      Finder.mergeSides(*Function);
  return std::move(Finder.Repairs);
}

void finishRepairs(const Parse &Parsed) {
  ASTContext &Context = Parsed.context();
  auto Share = [&](VarDecl &Variable) {
    const auto *Mark = Variable.getAttr<AnnotateAttr>();
    if (!Mark || Mark->getAnnotation() != SharedLater)
      return;
    Variable.addAttr(CUDASharedAttr::Create(Context, Mark->getRange()));
    if (!Variable.hasExternalStorage())
      Variable.setStorageClass(SC_Static);
  };
  VariableVisitor(Share).TraverseAST(Context);
}

bool needsRemovedApis(const Parse &Parsed) {
  static constexpr llvm::StringLiteral Names[] = {
      "texture",       "textureReference",
      "surface",       "surfaceReference",
      "syncthreads",   "trap",
      "mul24",         "umul24",
      "mulhi",         "mul64hi",
      "saturate",      "float_as_int",
      "int_as_float",  "float_as_uint",
      "uint_as_float", "float2int",
      "float2uint",    "int2float",
      "uint2float",    "cudaDeviceSynchronize"};
  return llvm::any_of(Parsed.log().Errors, [](const ParseError &Error) {
    return llvm::is_contained(Names, Error.quotedName());
  });
}

} // namespace warplint
