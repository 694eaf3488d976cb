#include "Analysis/LibraryFunctions.h"
#include "Analysis/Builtins.h"
#include "Support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace warplint {

static StringRef nameOf(const NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : "";
}

static StringRef outermostNamespace(const Decl *D) {
  StringRef Outermost;
  for (const DeclContext *In = D->getDeclContext(); In; In = In->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(In))
      Outermost = Namespace->getName();
  return Outermost;
}

/// The words of \p List, which spaces part.
static llvm::StringSet<> wordsOf(StringRef List) {
  llvm::StringSet<> Words;
  Words.insert_range(llvm::split(List, ' '));
  return Words;
}

static bool startsWithOneOf(StringRef Name, StringRef Stems) {
  return llvm::any_of(llvm::split(Stems, ' '),
                      [&](StringRef Stem) { return Name.starts_with(Stem); });
}

/// Also `sqrtf`, `__expf`, `hsqrt` and `h2sqrt`.
static bool isMathematical(StringRef Name) {
  static const llvm::StringSet<> Names =
      wordsOf("abs acos acosh asin asinh atan atan2 atanh cbrt ceil clamp "
              "copysign cos cosh cospi cyl_bessel_i0 "
              "cyl_bessel_i1 erf erfc erfcinv erfcx erfinv exp exp10 exp2 "
              "expm1 fabs fdim fdivide finite floor fma "
              "fmax fmin fmod fpclassify frexp hypot ilogb isfinite isinf "
              "isnan isnormal j0 j1 jn labs ldexp lgamma "
              "llabs llmax llmin llrint llround log log10 log1p log2 logb "
              "lrint lround max min modf nan nearbyint "
              "nextafter norm norm3d norm4d normcdf normcdfinv pow rcbrt rcp "
              "remainder remquo rhypot rint rnorm "
              "rnorm3d rnorm4d round rsqrt saturate scalbln scalbn signbit sin "
              "sincos sincospi sinh sinpi sqrt tan "
              "tanh tgamma trunc ullmax ullmin umax umin y0 y1 yn");
  for (StringRef Prefix : {"", "__", "__builtin_", "h", "h2"})
    if (StringRef Stem = Name;
        Stem.consume_front(Prefix) &&
        (Names.contains(Stem) ||
         (Stem.consume_back("f") && Names.contains(Stem))))
      return true;
  return false;
}

static bool isIntrinsic(StringRef Name) {
  if (!Name.consume_front("__"))
    return startsWithOneOf(Name, "make_ cuC cuComplex curand");
  return startsWithOneOf(
      Name, "float double half bfloat16 int2 int_as uint2 uint_as ll2 ull2 "
            "longlong_as short2 short_as ushort2 "
            "ushort_as low high halves hiloint h2div hadd hsub hmul hdiv hfma "
            "hcmadd hneg habs hmax hmin heq hne "
            "hlt hle hgt hge hb his fadd fsub fmul fmaf_ fma_ fdiv frcp frsqrt "
            "fsqrt dadd dsub dmul ddiv drcp "
            "dsqrt dp2a dp4a mul24 umul24 mulhi umulhi mul64hi umul64hi sad "
            "usad rhadd uhadd urhadd popc clz ffs "
            "fns brev byte_perm funnelshift vabs vadd vavg vcmp vhadd vib vim "
            "via vmax vmin vneg vsad vset vsub "
            "ldg ldca ldcg ldcs ldlu cvta isGlobal isShared isConstant isLocal "
            "nv_cvt builtin_expect builtin_assume_aligned");
}

/// The classes that stand for a number, or for a few.
static bool isNumberClass(const CXXRecordDecl *Class) {
  if (!Class)
    return false;
  StringRef Name = nameOf(Class), Namespace = outermostNamespace(Class);
  if (Name == "complex")
    return llvm::is_contained({"std", "cuda", "thrust", "c10"}, Namespace);
  if (Namespace == "c10" || Namespace == "torch")
    return Name == "Half" || Name == "BFloat16";
  return Namespace.empty() &&
         startsWithOneOf(Name,
                         "__half __nv_bfloat16 __nv_fp __cuda_builtin_ dim3");
}

bool isNumberType(QualType Type) {
  return Type->isArithmeticType() || isNumberClass(Type->getAsCXXRecordDecl());
}

/// Forming a group is left out: its members must all take part.
static bool describesGroup(StringRef Name) {
  static const llvm::StringSet<> Names =
      wordsOf("this_thread_block this_grid this_thread thread_rank "
              "thread_index size num_threads dim_threads "
              "group_index group_dim meta_group_rank meta_group_size "
              "block_rank block_index num_blocks dim_blocks is_valid");
  return Names.contains(Name);
}

bool isAccessorQuery(const NamedDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  return Method && nameOf(Method->getParent()).contains("TensorAccessor") &&
         (Method->getOverloadedOperator() == OO_Subscript ||
          llvm::is_contained({"size", "stride", "data"}, nameOf(Method)));
}

bool isAccessor(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return nameOf(Class).ends_with("TensorAccessor") && isLibraryDecl(Class);
}

const CXXOperatorCallExpr *asAccessorSubscript(const Stmt *S) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
  return Call && Call->getOperator() == OO_Subscript &&
                 !Call->isTypeDependent() &&
                 isAccessor(Call->getArg(0)->getType())
             ? Call
             : nullptr;
}

bool isSelfContained(const NamedDecl *Function) {
  if (Function->hasAttr<ConstAttr>() || isAccessorQuery(Function))
    return true;
  if (isNumberClass(dyn_cast<CXXRecordDecl>(Function->getDeclContext())))
    return true;
  const FunctionDecl *Plain = Function->getAsFunction();
  if (Plain && Plain->isOverloadedOperator() && !isa<CXXMethodDecl>(Plain) &&
      llvm::any_of(Plain->parameters(), [](const ParmVarDecl *Parameter) {
        return isNumberClass(
            Parameter->getType().getNonReferenceType()->getAsCXXRecordDecl());
      }))
    return true;
  StringRef Name = nameOf(Function), Namespace = outermostNamespace(Function);
  if (Namespace == "cooperative_groups")
    return describesGroup(Name) || isa<CXXConstructorDecl>(Function);
  if (Function->isCXXClassMember())
    return false;
  if (Namespace.empty())
    return isMathematical(Name) || isIntrinsic(Name);
  return llvm::is_contained({"std", "cuda", "thrust", "__gnu_cxx"},
                            Namespace) &&
         (isMathematical(Name) ||
          llvm::is_contained({"move", "forward", "addressof"}, Name));
}

static StringRef fileOf(const Decl *D) {
  const SourceManager &Sources = D->getASTContext().getSourceManager();
  return Sources.getFilename(Sources.getFileLoc(D->getLocation()));
}

bool isThirdPartyDeviceCode(const NamedDecl *Function) {
  if (!Function->hasAttr<CUDADeviceAttr>() || Function->isImplicit() ||
      Function->hasAttr<CUDAHostAttr>() || ignoresPosition(Function) ||
      nameOf(Function).contains_insensitive("atomic") ||
      llvm::is_contained({"std", "cuda", "thrust"},
                         outermostNamespace(Function)))
    return false;
  ASTContext &Context = Function->getASTContext();
  StringRef File = fileOf(Function);
  // The toolkit and the two sets of headers that stand in for nvcc.
  return llvm::none_of(
      std::array{"cudaError", "__cuda_builtin_threadIdx_t", "__stwt"},
      [&](StringRef Name) {
        return llvm::any_of(
            Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name)),
            [&](const NamedDecl *Known) {
              return isWithin(File,
                              llvm::sys::path::parent_path(fileOf(Known)));
            });
      });
}

bool ignoresPosition(const NamedDecl *Function) {
  return isSelfContained(Function) ||
         startsWithOneOf(nameOf(Function), "tex surf") ||
         llvm::is_contained({"std", "thrust", "Eigen", "glm"},
                            outermostNamespace(Function));
}

} // namespace warplint
