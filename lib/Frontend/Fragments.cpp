#include "Frontend/Fragments.h"
#include "Support/Files.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace warplint {

/// Each costs a search of the project. So many failures have another cause.
static constexpr size_t MaxFragments = 32;

static const CompileCommand *commandOf(const Project &Inputs, StringRef File) {
  for (const CompileCommand &Command :
       concat<const CompileCommand>(Inputs.Commands, Inputs.Fallbacks))
    if (Command.File == File)
      return &Command;
  return nullptr;
}

static FileStatus statusOf(const Results &Run, StringRef File) {
  auto Report = find_if(
      Run.Files, [&](const FileReport &Each) { return Each.File == File; });
  return Report == Run.Files.end() ? FileStatus::Failed : Report->Status;
}

/// Replaces what \p Run says of \p Files with what \p Better says of them.
static void replace(Results &Run, Results Better, const StringSet<> &Files) {
  auto IsHere = [&](const auto &Record) { return Files.contains(Record.File); };
  auto IsElsewhere = [&](const auto &Record) { return !IsHere(Record); };
  erase_if(Run.Files, IsHere);
  erase_if(Run.Findings, IsHere);
  erase_if(Better.Files, IsElsewhere);
  erase_if(Better.Findings, IsElsewhere);
  erase_if(Better.Suppressed, IsElsewhere);
  // What a file's own reading compiles and asks for is void as well.
  erase_if(Run.Builds,
           [&](const BuildRecord &B) { return Files.contains(B.Unit); });
  append(Run, std::move(Better));
}

Error rereadFragments(Results &Run, const Project &Inputs,
                      const LintOptions &Options) {
  StringSet<> Named;
  for (const std::string &Input : Inputs.Request.Inputs)
    Named.insert(canonicalPath(Input));
  std::vector<std::string> Incomplete;
  for (const FileReport &Report : Run.Files)
    if (Report.Status != FileStatus::Complete && Named.contains(Report.File) &&
        commandOf(Inputs, Report.File))
      Incomplete.push_back(Report.File);
  if (Incomplete.empty() || Incomplete.size() > MaxFragments)
    return Error::success();

  LintOptions Unsharded = Options;
  Unsharded.Part.reset();

  // One includer may hold many fragments, and is read once for all of them.
  std::map<std::string, Project> ByIncluder;
  for (const std::string &File : Incomplete) {
    std::vector<CompileCommand> Includers =
        expectedToOptional(findIncluders(File, Inputs.Request))
            .value_or(std::vector<CompileCommand>());
    if (Includers.empty() || commandOf(Inputs, Includers.front().File))
      continue;
    Project &Whole = ByIncluder[Includers.front().File];
    Whole.Commands = {Includers.front()};
    Whole.Fallbacks.push_back(*commandOf(Inputs, File));
    Whole.Request = Inputs.Request;
  }
  for (const auto &[Includer, Whole] : ByIncluder) {
    Expected<Results> Again = lint(Whole, Unsharded);
    if (!Again)
      return Again.takeError();
    StringSet<> Improved;
    for (const CompileCommand &Fragment : Whole.Fallbacks)
      if (statusOf(*Again, Fragment.File) < statusOf(Run, Fragment.File)) {
        Improved.insert(Fragment.File);
        Again->Guesses.push_back(
            "'" + displayPath(Fragment.File, Run.Root) +
            "' does not stand alone, so it is read through '" +
            displayPath(Includer, Run.Root) + "'");
      }
    if (!Improved.empty())
      replace(Run, std::move(*Again), Improved);
  }
  normalize(Run);
  return Error::success();
}

} // namespace warplint
