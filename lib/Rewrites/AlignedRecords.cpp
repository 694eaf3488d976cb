// Tells the compiler, after a test, that pointers are aligned. It then joins
// the accesses to the fields of a record by itself, also in helpers.

#include "Rewrites/CodeText.h"
#include "Rewrites/RowLoop.h"

using namespace clang;
using llvm::formatv;

namespace warplint {
namespace {

constexpr int64_t WidestAccess = 16;

class AlignedRecords : public Rewrite {
public:
  using Rewrite::Rewrite;

  Refusal checkLegality() override {
    if (contains(body(), llvm::IsaPred<LambdaExpr>))
      return "it has a lambda";
    if (hasDirective(body()->getSourceRange(), Unit))
      return "a preprocessor directive lies inside the code";
    if (contains(body(), [&](const Stmt *S) {
          const SourceManager &Sources = Context.getSourceManager();
          return isa<PredefinedExpr>(S) &&
                 !Sources.isInSystemHeader(
                     Sources.getSpellingLoc(S->getBeginLoc()));
        }))
      return "it uses its own name";
    std::set<std::pair<bool, Poly>> Starts;
    for (const Event &E : Model.Events)
      if (E.isAccess())
        Starts.emplace(E.writes(), E.Address);
    for (const Event &E : Model.Events) {
      const ParmVarDecl *Pointer = pointerParameter(E);
      if (Pointer && E.Is != Event::Atomic && canWiden(E) &&
          !Analysis.isEverChanged(Pointer) &&
          (Starts.count({E.writes(), E.Address + E.Bytes}) || movesFields(E) ||
           walksRecord(E)))
        Pointers.insert(Pointer->getFunctionScopeIndex());
    }
    if (Pointers.empty())
      return "no thread moves the neighbouring fields of a record one by one";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    return {{"bytes=16", "move records 16 bytes at a time", {}}};
  }

  void edit(const Variant &, FixBuilder &Fix) override {
    std::vector<std::string> Parameters, Names, Addresses, Promised;
    for (unsigned Position : Pointers) {
      StringRef Name = Kernel->getParamDecl(Position)->getName();
      Names.push_back(Name.str());
      Parameters.push_back(formatv("decltype({0}) {0}", Name));
      Addresses.push_back(formatv("(size_t){0}", Name));
      Promised.push_back(
          formatv("(decltype(+{0}))__builtin_assume_aligned({0}, 16)", Name));
    }
    std::string Work = Fix.freshName("work"), Step = Fix.indentStep();
    std::string Head = formatv(
        "// The compiler moves records in wide accesses if it knows that they "
        "are aligned.\nauto {0} = [&]({1}) {{",
        Work, llvm::join(Parameters, ", "));
    std::string Tail =
        formatv("};\nif (({0}) % 16 == 0)\n{1}{2}({3});\nelse\n{1}{2}({4});",
                llvm::join(Addresses, " | "), Step, Work,
                llvm::join(Promised, ",\n" + Step + Step + Step),
                llvm::join(Names, ", "));
    CodeText(Unit, Fix).applyAndEnclose(
        {body()->body_begin(), body()->body_end()}, Head, Tail, 1);
  }

private:
  int64_t alignmentOf(const Event &E) const {
    return Context.getTypeAlignInChars(E.Type).getQuantity();
  }

  /// Whether \p Part counts the rounds of a loop that the compiler unrolls.
  bool isUnrolled(const Atom *Part) const {
    std::optional<CountedLoop> Loop = Part->Is == Atom::Round
                                          ? asCountedLoop(Part->Code, Analysis)
                                          : std::nullopt;
    return Loop && roundsOf(*Loop, Model).value_or(INT64_MAX) <= 32;
  }

  /// Whether an aligned pointer would make \p E better aligned than it is known
  /// to be.
  bool canWiden(const Event &E) const {
    if (!E.Bytes)
      return false;
    QualType Pointee = pointerParameter(E)->getType()->getPointeeType();
    int64_t Known = alignmentOf(E);
    if (!Pointee->isIncompleteType())
      Known =
          std::max(Known, Context.getTypeAlignInChars(Pointee).getQuantity());
    return Known < WidestAccess && E.Address.dependsOn(depends::OnThreadIdx) &&
           llvm::all_of(
               E.Address.terms(),
               [&](const Poly::Term &Term) {
                 return Term.Factor % (2 * Known) == 0 || Term.Atoms.empty() ||
                        (Term.Atoms.size() == 1 &&
                         (Term.Atoms[0] == E.Address.base() ||
                          isUnrolled(Term.Atoms[0])));
               });
  }

  bool movesFields(const Event &E) const { return E.Bytes > alignmentOf(E); }

  bool walksRecord(const Event &E) const {
    return llvm::any_of(E.Address.terms(), [&](const Poly::Term &Term) {
      return Term.Factor == E.Bytes && Term.Atoms.size() == 1 &&
             isUnrolled(Term.Atoms[0]);
    });
  }

  std::set<unsigned> Pointers;
};

RegisterRewrite<AlignedRecords> Entry("aligned-records",
                                      "wider accesses to records");

} // namespace
} // namespace warplint
