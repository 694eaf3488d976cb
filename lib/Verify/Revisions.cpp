#include "Verify/Revisions.h"
#include "Core/Symbols.h"
#include "Support/Files.h"

using namespace llvm;

namespace warplint {

std::map<std::string, std::set<std::string>>
filesRead(ProjectComparer &Project) {
  std::map<std::string, std::set<std::string>> ByUnit;
  std::mutex Lock;
  Project.forEachUnit([&](UnitComparer &Unit) {
    auto Files = expectedToOptional(Unit.compiler().dependencies());
    std::scoped_lock Guard(Lock);
    for (const std::string &File : Files.value_or(std::vector<std::string>()))
      ByUnit[Unit.compiler().call().File].insert(canonicalPath(File));
  });
  return ByUnit;
}

static std::vector<RevisedKernel> pairUp(const Build &Old, const Build &New,
                                         const UnitCompiler &Compiler) {
  StringMap<const sass::Kernel *> BySymbol, ByName;
  StringSet<> Remaining;
  for (const sass::Kernel &Each : New.Code.Kernels)
    Remaining.insert(stableName(Each.Symbol));
  for (const sass::Kernel &Each : Old.Code.Kernels) {
    BySymbol[stableName(Each.Symbol)] = &Each;
    if (!Remaining.contains(stableName(Each.Symbol)))
      ByName[sourceName(Each.Symbol)] = &Each;
  }
  sass::LineFilter NoneBefore(Old.Code, {}), NoneAfter(New.Code, {});
  const sass::Kernel Nothing;
  std::vector<RevisedKernel> Kernels;
  for (const sass::Kernel &After : New.Code.Kernels) {
    RevisedKernel &Revised = Kernels.emplace_back();
    const sass::Kernel *Before = BySymbol.lookup(stableName(After.Symbol));
    if (!Before) {
      Before = ByName.lookup(sourceName(After.Symbol));
      Revised.Status =
          Before ? RevisedKernel::NewParameters : RevisedKernel::Added;
    }
    if (!Before)
      Before = &Nothing;
    KernelPair &Pair = Revised.Pair;
    Pair.Change = compareKernels(*Before, NoneBefore, After, NoneAfter);
    Pair.Change.Kernel = sourceName(After.Symbol);
    Pair.Change.Arch = Compiler.target().name();
    Pair.Change.Unit = Compiler.call().File;
    Pair.Cubins = {"",           Pair.Change.Arch, Before->Symbol,
                   After.Symbol, Old.Cubin,        New.Cubin};
    Pair.Cubins.Exact = false;
    Pair.Key = Pair.Change.Arch + stableName(After.Symbol) + Before->Identity +
               After.Identity;
    auto [File, Line] = sass::placeOf(After, New.Code);
    Pair.File = File.empty() ? Pair.Change.Unit : File.str();
    Revised.Line = std::max(Line, 1U);
  }
  return Kernels;
}

static RevisedUnit compareUnit(const Revision &Earlier, UnitComparer &Unit) {
  RevisedUnit Result{Unit.compiler().call().File};
  Result.Problem = toString(Unit.readOriginal());
  if (!Result.Problem.empty())
    return Result;
  Result.Caveat = Unit.linkCaveat();
  std::vector<std::string> Files = Earlier.Headers;
  append_range(Files, make_first_range(Earlier.Differing));
  Build Old;
  if (!Earlier.Missing.contains(Result.File))
    if (Error Failed = Unit.build(Earlier.Differing, Files).moveInto(Old)) {
      Result.Problem =
          "nvcc cannot compile the earlier revision with today's flags: " +
          toString(std::move(Failed));
      return Result;
    }
  Result.Kernels = pairUp(Old, *Unit.originalIfRead(), Unit.compiler());
  return Result;
}

std::vector<RevisedUnit> compareWith(const Revision &Earlier,
                                     const StringSet<> &Changed,
                                     ProjectComparer &Project) {
  std::multimap<std::pair<std::string, Architecture>, RevisedUnit> Sorted;
  std::mutex Lock;
  Project.forEachUnit([&](UnitComparer &Unit) {
    if (!Changed.contains(Unit.compiler().call().File))
      return;
    RevisedUnit Compared = compareUnit(Earlier, Unit);
    std::scoped_lock Guard(Lock);
    Sorted.emplace(std::pair(Compared.File, Unit.compiler().target()),
                   Compared);
  });
  std::vector<RevisedUnit> Units;
  for (const auto &[File, Problem] : Project.problems())
    Units.push_back({File, Problem});
  append_range(Units, make_second_range(Sorted));
  return Units;
}

} // namespace warplint
