#include "Sass/Listing.h"
#include "Support/Error.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace warplint::sass {

const Block *Listing::find(StringRef Name) const {
  auto Found = BlockOf.find(Name);
  return Found == BlockOf.end() ? nullptr : &Blocks[Found->second];
}

static bool isNameCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '$' || C == '.';
}

void forEachName(const Statement &S, function_ref<void(StringRef)> Visit) {
  if (S.Kind == Statement::Label)
    return Visit(S.Text);
  // In code, symbols stand in parentheses. In data, they follow the directive.
  StringRef Rest = S.Text.substr(
      S.Text.find_first_of(S.Kind == Statement::Code ? "(" : " \t"));
  while (!(Rest = Rest.drop_until(isNameCharacter)).empty()) {
    StringRef Name = Rest.take_while(isNameCharacter);
    Rest = Rest.drop_front(Name.size());
    if (!isDigit(Name.front()))
      Visit(Name);
  }
}

static constexpr StringLiteral KernelInfo = ".nv.info.";

namespace {

class ListingReader {
public:
  explicit ListingReader(Module &Lines) : Lines(Lines) {}

  /// False if the line is not understood.
  bool readLine(StringRef Line);
  Listing take() { return std::move(Result); }
  bool sawSection() const { return !Section.empty(); }

private:
  enum class Contents {
    Ignored,
    Code,
    Attributes,
    KernelAttributes,
    Variables,
    Data
  };

  void startSection(StringRef Name);
  void startBlock(StringRef Name);
  bool readCode(StringRef Line);
  void readPlace(StringRef Line);
  void readData(StringRef Line);
  void readAttribute(StringRef Line);
  void readKernelAttribute(StringRef Line);
  void addLabel(StringRef Name);
  unsigned currentChain();

  Module &Lines;
  Listing Result;
  StringRef Section;
  Contents Reading = Contents::Ignored;
  StringMap<unsigned> FileNumbers;
  std::vector<SourceLine> NewChain;
  unsigned Chain = 0;
  StringRef Attribute;
  StringRef CountedFunction;
};

} // namespace

/// Removes the "/*01a0*/" that starts a line, and returns its value.
static std::optional<uint64_t> consumeAddress(StringRef &Line) {
  StringRef Rest = Line;
  uint64_t Address = 0;
  if (!Rest.consume_front("/*") || Rest.consumeInteger(16, Address) ||
      !Rest.consume_front("*/"))
    return std::nullopt;
  Line = Rest.ltrim();
  return Address;
}

void ListingReader::startBlock(StringRef Name) {
  Result.BlockOf[Name] = Result.Blocks.size();
  Result.Blocks.push_back({Name});
}

void ListingReader::startSection(StringRef Name) {
  Section = Name;
  Attribute = {};
  Chain = 0;
  NewChain.clear();
  if (Name.consume_front(".text.")) {
    Reading = Contents::Code;
    startBlock(Name);
    Result.Blocks.back().IsFunction = true;
  } else if (Name == ".nv.info") {
    Reading = Contents::Attributes;
  } else if (Name.starts_with(KernelInfo)) {
    Reading = Contents::KernelAttributes;
  } else if (Name.starts_with(".nv.global")) {
    Reading = Contents::Variables;
    startBlock(Name);
  } else if (Name.starts_with(".nv.constant") ||
             Name.starts_with(".nv.shared") || Name.starts_with(".nv.local")) {
    Reading = Contents::Data;
    startBlock(Name);
  } else {
    Reading = Contents::Ignored;
  }
}

void ListingReader::addLabel(StringRef Name) {
  Result.BlockOf[Name] = Result.Blocks.size() - 1;
  // The section's own label comes before or after the function's, by chance.
  if (Name != Section)
    Result.Blocks.back().Statements.push_back({Statement::Label, Name});
}

/// Undoes C's escapes, which nvdisasm uses for all but printable ASCII.
static std::string unescaped(StringRef Text) {
  std::string Bytes;
  while (!Text.empty()) {
    uint8_t Octal = 0;
    bool IsEscape = Text.size() > 1 && Text.consume_front("\\");
    bool IsOctal = IsEscape && !Text.take_front(3).getAsInteger(8, Octal);
    Bytes += IsOctal                      ? char(Octal)
             : IsEscape && Text[0] == 't' ? '\t'
                                          : Text[0];
    Text = Text.substr(IsOctal ? 3 : 1);
  }
  return Bytes;
}

/// Each level of an inline chain has a line of its own, the innermost first:
///   //## File "a.h", line 8 inlined at "a.cu", line 14
void ListingReader::readPlace(StringRef Line) {
  auto [File, Rest] = Line.split("\", line ");
  unsigned Number = 0;
  if (Rest.consumeInteger(10, Number))
    return;
  auto [Entry, IsNew] = FileNumbers.try_emplace(File, Lines.Files.size());
  if (IsNew)
    Lines.Files.push_back(unescaped(File));
  NewChain.push_back({Entry->second, Number});
}

unsigned ListingReader::currentChain() {
  if (!NewChain.empty()) {
    Chain = Lines.Chains.size();
    Lines.Chains.push_back(std::exchange(NewChain, {}));
  }
  return Chain;
}

bool ListingReader::readCode(StringRef Line) {
  Block &Function = Result.Blocks.back();
  if (Line.consume_front("//## File \"")) {
    readPlace(Line);
  } else if (Line.starts_with("//")) {
    return true;
  } else if (consumeAddress(Line)) {
    StringRef Text = Line.rsplit("/* 0x").first.rtrim("; \t");
    Function.Statements.push_back({Statement::Code, Text, "", currentChain()});
    return !Text.empty();
  } else if (Line.starts_with("/* 0x")) {
    // Before sm_70, one word comes ahead of the instructions that it schedules.
    auto &All = Function.Statements;
    if (All.empty() || All.back().Kind != Statement::Code ||
        !All.back().Control.empty())
      All.push_back({Statement::Data});
    All.back().Control = Line;
  } else if (Line.consume_back(":")) {
    addLabel(Line);
  } else if (Line.starts_with(".other")) {
    Function.IsKernel |= Line.contains("STO_CUDA_ENTRY");
  } else {
    return Line.starts_with(".") || Line == "}";
  }
  return true;
}

void ListingReader::readData(StringRef Line) {
  if (Line.starts_with("//"))
    return;
  if (Line.consume_back(":"))
    return Reading == Contents::Variables ? startBlock(Line) : addLabel(Line);
  std::optional<uint64_t> Address = consumeAddress(Line);
  if (!Address && !Line.starts_with(".zero"))
    return;
  Result.Blocks.back().Statements.push_back({Statement::Data, Line});
  if (Address && Section == ".nv.constant4" && Line.consume_front(".dword"))
    Result.AddressTable[*Address] = Line.ltrim();
}

/// A count is two words: "index@(function)", then the number.
void ListingReader::readAttribute(StringRef Line) {
  StringMap<unsigned> *Counts = Attribute == "REGCOUNT" ? &Result.Registers
                                : Attribute == "MIN_STACK_SIZE"
                                    ? &Result.StackBytes
                                    : nullptr;
  if (!Counts || !consumeAddress(Line) || !Line.consume_front(".word"))
    return;
  Line = Line.ltrim();
  unsigned Count = 0;
  if (Line.consume_front("index@("))
    CountedFunction = Line.rtrim(')');
  // Recursion makes a stack's size unknown, which is written as -1.
  else if (!Line.getAsInteger(0, Count) && Count != ~0U)
    (*Counts)[CountedFunction] = Count;
}

void ListingReader::readKernelAttribute(StringRef Line) {
  if ((Attribute == "MAX_THREADS" || Attribute == "REQNTID" ||
       Attribute.contains("CLUSTER")) &&
      consumeAddress(Line) && !Line.starts_with(".short"))
    Result.LaunchRules[Section.drop_front(KernelInfo.size())] += Line;
}

bool ListingReader::readLine(StringRef Line) {
  if (Line.consume_front(".section\t") || Line.consume_front(".section ")) {
    startSection(Line.ltrim().split(',').first);
    return true;
  }
  if (Line.starts_with("//-") && Line.contains(" SYMBOLS "))
    Reading = Contents::Ignored;
  if (Reading == Contents::Code)
    return readCode(Line);
  if (Line.contains("nvinfo :"))
    Attribute = Line.split("EIATTR_").second;
  if (Reading == Contents::Attributes)
    readAttribute(Line);
  else if (Reading == Contents::KernelAttributes)
    readKernelAttribute(Line);
  else if (Reading != Contents::Ignored)
    readData(Line);
  return true;
}

static std::vector<const Block *> functionsPointedTo(const Listing &Cubin) {
  SetVector<const Block *> Found;
  for (const Block &User : Cubin.Blocks)
    for (const Statement &S : User.Statements)
      if (S.Kind == Statement::Data ||
          (S.Kind == Statement::Code && opcodeOf(S.Text) != "CALL"))
        forEachName(S, [&](StringRef Name) {
          const Block *Named = Cubin.find(Name);
          if (Named && Named != &User && Named->IsFunction && !Named->IsKernel)
            Found.insert(Named);
        });
  return {Found.begin(), Found.end()};
}

Expected<Listing> readListing(StringRef Disassembly, Module &Lines) {
  ListingReader Reader(Lines);
  size_t Number = 0;
  for (StringRef Line : split(Disassembly, '\n')) {
    ++Number;
    Line = Line.trim();
    if (!Line.empty() && !Reader.readLine(Line))
      return makeError("cannot read line " + Twine(Number) +
                       " of nvdisasm's output: '" + Line.take_front(80) + "'");
  }
  if (!Reader.sawSection())
    return makeError("nvdisasm's output has no sections");
  Listing Whole = Reader.take();
  Whole.PointedTo = functionsPointedTo(Whole);
  return Whole;
}

} // namespace warplint::sass
