#include "Analysis/ValueSources.h"
#include "Checks/Memory/WarpAccessCheck.h"
#include "Edit/Operands.h"
#include "clang/AST/Attr.h"
#include <set>

using namespace clang;

namespace warplint {
namespace {

/// With fewer addresses, constant memory is as fast as any other.
constexpr unsigned LeastAddresses = 8;
/// Data that index a smaller table mostly name a kind, which neighbours share.
constexpr uint64_t LeastEntries = 256;
/// Each address takes two cycles, in which eight instructions could issue.
constexpr double AddressCost = 8;

/// Finds a table in constant memory that the lanes of a warp read in different
/// places. It serves them one after another.
class ScatteredConstantCheck : public WarpAccessCheck {
public:
  using WarpAccessCheck::WarpAccessCheck;

private:
  std::optional<Cost> costOf(ArrayRef<MemoryAccess> Accesses,
                             size_t Index) override {
    const MemoryAccess &Access = Accesses[Index];
    const VarDecl *Table = containingVariable(Access.LValue);
    if (!Table || !qualifierOf<CUDAConstantAttr>(Table) ||
        fillsShared(Access.LValue))
      return std::nullopt;
    std::vector<WarpAccess> Samples =
        sampleWarps(Access, analysis(), [](const WarpAccess &Sample) {
          return addressesOf(Sample) >= LeastAddresses;
        });
    if (Samples.empty() && !isLookup(Access.LValue))
      return std::nullopt;
    unsigned Addresses = Samples.empty() ? WarpSize : addressesOf(Samples[0]);
    return Cost{Samples.empty() ? WarpAccess() : Samples[0],
                warningInLoop(Access.LValue),
                llvm::formatv("a warp reads {0} at {1}{2} addresses, which "
                              "constant memory serves one after another",
                              quote(Access.LValue),
                              Samples.empty() ? "up to " : "", Addresses),
                "",
                (Addresses - 1) * AddressCost,
                Saving::Extra};
  }

  template <class Kind> static const Kind *qualifierOf(const VarDecl *Table) {
    for (const Kind *Each : Table->specific_attrs<Kind>())
      if (!Each->isImplicit())
        return Each;
    return nullptr;
  }

  static unsigned addressesOf(const WarpAccess &Sample) {
    std::set<int64_t> Distinct;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      if (Sample.Active[Lane])
        Distinct.insert(Sample.Address.numbers()[Lane]);
    return Distinct.size();
  }

  bool isStoredToShared(const Expr *Read) const {
    const Expr *Target = assignedBy(userOf(Read, analysis()));
    return Target && analysis().spaceOf(Target) == MemorySpace::Shared;
  }

  /// A copy to shared memory, also through a local, is the usual cure and is
  /// made once.
  bool fillsShared(const Expr *Read) const {
    const VarDecl *Local = soleVariableOf(userOf(Read, analysis()));
    return llvm::all_of(Local ? analysis().usesOf(Local) : ArrayRef(Read),
                        [&](const Expr *Use) { return isStoredToShared(Use); });
  }

  /// `table[x & 0xff]`, for the thread's own `x`, as in ciphers and codecs.
  bool isLookup(const Expr *Read) const {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Read);
    if (!Element || Element->isInstantiationDependent() ||
        !analysis().uniformity(Element->getIdx()).variesIn(Scope::Warp))
      return false;
    const ConstantArrayType *Row = context().getAsConstantArrayType(
        Element->getBase()->IgnoreParenImpCasts()->getType());
    llvm::ConstantRange Indices = analysis().range(Element->getIdx());
    return Row && Row->getZExtSize() >= LeastEntries &&
           Indices.getUnsignedMax() == Row->getZExtSize() - 1 &&
           followsOwnData(Element->getIdx(), analysis());
  }

  bool sharesFault(const WarpAccess &Other, const WarpAccess &) const override {
    return addressesOf(Other) >= LeastAddresses;
  }

  void suggest(Report &Found, ArrayRef<MemoryAccess> Accesses, size_t Index,
               const WarpAccess &) override {
    const VarDecl *Table = containingVariable(Accesses[Index].LValue);
    const SourceManager &Sources = context().getSourceManager();
    SourceLocation Keyword = Sources.getExpansionLoc(
        qualifierOf<CUDAConstantAttr>(Table)->getLocation());
    FixBuilder Fix = startFix(Accesses[Index].LValue);
    Fix.moveTo(Keyword);
    if (Fix.text(Keyword) != "__constant__" || Table->getLocation().isMacroID())
      Fix.giveUp("a macro declares it");
    else if (Table->hasExternalStorage() || Table->getPreviousDecl() ||
             Table->getMostRecentDecl() != Table)
      Fix.giveUp("it is declared in several places");
    else if (sharesDeclaration(Table))
      Fix.giveUp("other variables share its declaration");
    else if (isAlsoBroadcast(Table))
      Fix.giveUp("a loop that reads it at one address would become slower");
    Fix.replace(Keyword,
                qualifierOf<CUDADeviceAttr>(Table) ? "" : "__device__");
    Fix.summarize("declare '" + Table->getName() + "' as '__device__'");
    Fix.unsafeUnless("no other file declares it 'extern'");
    Found.related(Table->getLocation(), "it is declared here")
        .advise("keep '" + Table->getName() + "' in global or shared memory")
        .fix(std::move(Fix));
  }

  bool isAlsoBroadcast(const VarDecl *Table) const {
    return llvm::any_of(analysis().usesOf(Table), [&](const Expr *Use) {
      if (!analysis().runsOnDevice(Use))
        return false;
      const Expr *Element = nullptr;
      for (const Stmt *User = userOf(Use, analysis());
           isa_and_nonnull<ArraySubscriptExpr, MemberExpr>(User);
           User = userOf(Element, analysis()))
        Element = cast<Expr>(User);
      return Element && analysis().loopDepth(Use) > 0 &&
             analysis().addressUniformity(Element).isUniformIn(Scope::Warp);
    });
  }

  static bool sharesDeclaration(const VarDecl *Table) {
    return llvm::any_of(Table->getDeclContext()->decls(),
                        [&](const Decl *Other) {
                          return Other != Table && isa<VarDecl>(Other) &&
                                 Other->getBeginLoc() == Table->getBeginLoc();
                        });
  }
};

RegisterCheck<ScatteredConstantCheck> Entry({"cuda-scattered-constant",
                                             CheckKind::Speed});

} // namespace
} // namespace warplint
