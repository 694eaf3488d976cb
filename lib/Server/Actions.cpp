#include "Server/Actions.h"
#include "Core/CheckPage.h"
#include "Report/Text.h"
#include "Server/Diagnostics.h"
#include "Server/Suppression.h"
#include "Support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace warplint {

bool isWanted(StringRef Kind, ArrayRef<StringRef> Only) {
  return Only.empty() || any_of(Only, [&](StringRef Wanted) {
           return Wanted.empty() || Kind == Wanted ||
                  Kind.starts_with((Wanted + ".").str());
         });
}

std::optional<json::Object> workspaceEdit(ArrayRef<Edit> Edits,
                                          const Reading &Read,
                                          const ClientAbilities &Client) {
  std::map<std::string, json::Array> ByFile;
  for (const Edit &E : Edits) {
    const EditorText *Text = Read.textOf(E.File);
    // JSON cannot carry the bytes of a closed file in another encoding.
    if (!Text || !json::isUTF8(E.Replacement))
      return std::nullopt;
    ByFile[E.File].push_back(lsp::TextEdit{
        Text->rangeOf(E.Offset, size_t(E.Offset) + E.Length), E.Replacement});
  }
  json::Object Plain;
  json::Array Versioned;
  for (auto &[File, Changes] : ByFile) {
    const EditorText &Text = *Read.textOf(File);
    Plain[Text.uri()] = json::Array(Changes);
    Versioned.push_back(json::Object{
        {"textDocument",
         json::Object{{"uri", Text.uri()}, {"version", Text.version()}}},
        {"edits", std::move(Changes)}});
  }
  if (Client.VersionedEdits)
    return json::Object{{"documentChanges", std::move(Versioned)}};
  return json::Object{{"changes", std::move(Plain)}};
}

static bool touches(lsp::Range A, lsp::Range B) {
  return A.start <= B.end && B.start <= A.end;
}

static std::vector<const Finding *> findingsIn(const Reading &Read,
                                               lsp::Range Place) {
  std::vector<const Finding *> Found;
  for (const Finding &F : Read.Run.Findings)
    if (F.File == Read.File && touches(rangeOf(F, Read.text()), Place))
      Found.push_back(&F);
  return Found;
}

static json::Object quickFix(const Twine &Title, const Finding &F,
                             const Reading &Read) {
  return json::Object{{"title", printable(Title.str())},
                      {"kind", QuickFixKind},
                      {"diagnostics", json::Array{diagnosticOf(F, Read)}}};
}

static json::Object sassAction(const Finding &F, const Candidate &Remedy,
                               const Reading &Read) {
  json::Array Arguments{Read.text().uri(), F.Fingerprint};
  std::string Title = "Show the SASS difference of: " + Remedy.Summary;
  if (F.Candidates.size() > 1) {
    Arguments.push_back(printable(Remedy.Key));
    Title += " [" + Remedy.Key + "]";
  }
  json::Object Action = quickFix(Title, F, Read);
  Action["command"] = json::Object{{"title", "Show the SASS difference"},
                                   {"command", ShowSassCommand},
                                   {"arguments", std::move(Arguments)}};
  return Action;
}

static std::optional<json::Object> fixAction(const Finding &F,
                                             const Candidate &Remedy,
                                             const Reading &Read,
                                             const ClientAbilities &Client) {
  std::optional<json::Object> Change =
      workspaceEdit(Remedy.Edits, Read, Client);
  if (!Change || Remedy.Safety == Applicability::Manual)
    return std::nullopt;
  std::string Title = describeFix(Remedy);
  Title[0] = toUpper(Title[0]);
  if (Remedy.Launch)
    Title += "; new launch: " + describeLaunch(*Remedy.Launch);
  json::Object Action = quickFix(Title, F, Read);
  Action["edit"] = std::move(*Change);
  // Editors apply the preferred fix without showing its title.
  Action["isPreferred"] =
      &Remedy == &F.fix() && Remedy.Safety == Applicability::Safe;
  return Action;
}

json::Array quickFixes(const Reading &Read, lsp::Range Selection,
                       const ClientAbilities &Client) {
  std::vector<const Finding *> Near = findingsIn(
      Read, {{Selection.start.line, 0}, {Selection.end.line, INT_MAX}});
  std::stable_partition(Near.begin(), Near.end(), [&](const Finding *F) {
    return touches(rangeOf(*F, Read.text()), Selection);
  });

  json::Array Fixes, Others;
  std::set<std::pair<unsigned, StringRef>> Suppressible;
  for (const Finding *F : Near) {
    for (const Candidate &Remedy : F->Candidates) {
      if (std::optional<json::Object> Action =
              fixAction(*F, Remedy, Read, Client)) {
        Fixes.push_back(std::move(*Action));
        Others.push_back(sassAction(*F, Remedy, Read));
      }
    }
    if (!Suppressible.insert({F->Line, F->Check}).second)
      continue;
    if (std::optional<Edit> Comment = suppressionOf(*F, Read.text())) {
      json::Object Action =
          quickFix("Suppress " + F->Check + " here", *F, Read);
      Action["edit"] = *workspaceEdit(*Comment, Read, Client);
      Others.push_back(std::move(Action));
    }
  }
  Fixes.insert(Fixes.end(), Others.begin(), Others.end());
  return Fixes;
}

std::optional<json::Object> fixAllAction(const Reading &Read) {
  size_t Count = safeFixesIn(Read.Run, Read.File).size();
  if (Count == 0)
    return std::nullopt;
  return json::Object{
      {"title", "Apply all of warplint's safe fixes (" + utostr(Count) + ")"},
      {"kind", FixAllKind},
      {"data", json::Object{{"uri", Read.text().uri()},
                            {"version", Read.text().version()}}}};
}

/// Links between the pages of the docs lead nowhere from a hover.
static std::string withoutLinks(std::string Markdown) {
  Regex Link(R"(\[([^]]+)\]\([^):]+\.md[^)]*\))");
  while (Link.match(Markdown))
    Markdown = Link.sub("\\1", Markdown);
  return Markdown;
}

static std::string explanationOf(StringRef Check, const Results &Run) {
  std::optional<CheckPage> Page = pageOf(Check, Run.CustomChecks);
  if (!Page)
    return "";
  std::string Text = Page->Summary + "\n\n";
  for (StringRef Heading : {"Evidence", "When it does not hold"})
    if (StringRef Section = Page->section(Heading); !Section.empty())
      Text += ("**" + Heading + "**\n\n" + Section + "\n\n").str();
  return withoutLinks(toValidUtf8(Text));
}

json::Value hoverAt(const Reading &Read, lsp::Position Place,
                    const ClientAbilities &Client) {
  std::vector<const Finding *> Here = findingsIn(Read, Place);
  if (Here.empty())
    return nullptr;
  std::string Text;
  std::set<StringRef> Explained;
  // The innermost comes first.
  for (const Finding *F : reverse(Here)) {
    // In a code block, the user's names are not taken for Markdown.
    Text += "### " + printable(F->Check) + " (" + nameOf(F->Kind).str() +
            ")\n\n```text\n" + toValidUtf8(describeFinding(*F)) + "\n```\n\n";
    if (Explained.insert(F->Check).second)
      Text += explanationOf(F->Check, Read.Run);
  }
  return json::Object{
      {"range", rangeOf(*Here.back(), Read.text())},
      {"contents",
       json::Object{{"kind", Client.Markdown ? "markdown" : "plaintext"},
                    {"value", StringRef(Text).rtrim().str()}}}};
}

} // namespace warplint
