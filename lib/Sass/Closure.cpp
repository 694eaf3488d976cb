//===- Spells out a kernel so that only what it does is left --------------===//
//
// Labels and symbols are numbered in order of appearance, and whatever they
// name is spelled out too. A slot of the cubin's address table stands for the
// symbol in it, since other kernels move the slots about.
//
//===----------------------------------------------------------------------===//
#include "Core/Symbols.h"
#include "Sass/Listing.h"
#include "Support/Files.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace warplint::sass {

static constexpr StringLiteral AddressBank = "c[0x4][";

namespace {

class Speller {
public:
  explicit Speller(const Listing &Cubin) : Cubin(Cubin) {}
  Closure spellAll(const Block &Kernel);

private:
  void spellBlock(const Block &Current);
  void spellNames(const Statement &S);
  std::optional<StringRef> slotAt(StringRef Offset) const;
  void findSlots(const Block &Function);
  void include(const Twine &Section);

  /// Part of an instruction's text that selects a slot of the address table.
  struct SlotUse {
    StringRef Operand;
    StringRef Contents;
  };

  const Listing &Cubin;
  SetVector<const Block *> Reached;
  StringMap<unsigned> Numbers;
  DenseMap<const Statement *, SlotUse> Slots;
  std::string Text;
};

} // namespace

void Speller::include(const Twine &Section) {
  if (const Block *Found = Cubin.find(Section.str()))
    Reached.insert(Found);
}

std::optional<StringRef> Speller::slotAt(StringRef Offset) const {
  uint64_t Value = 0;
  if (Offset != "RZ" && Offset != "URZ" && Offset.getAsInteger(0, Value))
    return std::nullopt;
  auto Found = Cubin.AddressTable.find(Value);
  if (Found == Cubin.AddressTable.end())
    return std::nullopt;
  return Found->second;
}

/// The "MOV R0, 0x30" that sets \p Register for the end of \p Earlier, if
/// nothing in between mentions the register or can be jumped to.
static const Statement *findMove(ArrayRef<Statement> Earlier,
                                 StringRef Register) {
  for (const Statement &S : reverse(Earlier)) {
    if (S.Kind == Statement::Label)
      return nullptr;
    if (S.Text.starts_with(("MOV " + Register + ", 0x").str()))
      return &S;
    SmallVector<StringRef> Words;
    SplitString(S.Text, Words, " ,.[]+-|~");
    if (is_contained(Words, Register))
      return nullptr;
  }
  return nullptr;
}

void Speller::findSlots(const Block &Function) {
  ArrayRef<Statement> All = Function.Statements;
  for (auto [Index, S] : enumerate(All)) {
    if (S.Text.contains("c[0x3]"))
      include(".nv.constant3");
    if (!S.Text.contains(AddressBank))
      continue;
    const Statement *User = &S;
    StringRef Offset = S.Text.split(AddressBank).second.split(']').first;
    if (!slotAt(Offset)) {
      if (const Statement *Move = findMove(All.take_front(Index), Offset)) {
        User = Move;
        Offset = Move->Text.split(", ").second;
      }
    }
    if (std::optional<StringRef> Contents = slotAt(Offset))
      Slots[User] = {Offset, *Contents};
    else
      include(".nv.constant4");
  }
}

void Speller::spellNames(const Statement &S) {
  const char *Copied = S.Text.begin();
  forEachName(S, [&](StringRef Name) {
    const Block *Owner = Cubin.find(Name);
    if (!Owner)
      return;
    Reached.insert(Owner);
    Text.append(Copied, Name.begin());
    Text +=
        "#" + utostr(Numbers.try_emplace(Name, Numbers.size()).first->second);
    Copied = Name.end();
  });
  Text.append(Copied, S.Text.end());
}

/// Two variables with equal contents are still two variables; two strings are
/// not.
static bool isNamedVariable(const Block &B) {
  return !B.IsFunction && !B.Name.starts_with(".") &&
         !B.Name.starts_with("$str") && !B.Name.starts_with("__unnamed_");
}

/// The value of a __PRETTY_FUNCTION__ or __func__, as if it were no copy's.
static std::optional<std::string> functionName(const Block &B) {
  if (!B.Name.starts_with("__unnamed_"))
    return std::nullopt;
  std::string Bytes;
  for (const Statement &S : B.Statements) {
    StringRef List = S.Text;
    if (!List.consume_front(".byte"))
      return std::nullopt;
    for (StringRef Byte : split(List, ','))
      if (uint8_t Value = 0; to_integer(Byte.trim(), Value))
        Bytes += char(Value);
      else
        return std::nullopt;
  }
  std::string Name;
  for (StringRef Part : split(Bytes, CopyMark))
    Name += Part.data() == Bytes.data() ? Part : Part.drop_while(isDigit);
  return Name;
}

static bool callsThroughPointer(const Statement &S) {
  return S.Kind == Statement::Code && opcodeOf(S.Text) == "CALL" &&
         !S.Text.contains('(');
}

void Speller::spellBlock(const Block &Current) {
  Text += "\n{";
  if (std::optional<std::string> Name = functionName(Current)) {
    Text += *Name;
    return;
  }
  if (isNamedVariable(Current))
    Text += stableName(Current.Name);
  if (Current.IsFunction) {
    Text += utostr(Cubin.Registers.lookup(Current.Name));
    Text += Cubin.LaunchRules.lookup(Current.Name);
    if (any_of(Current.Statements, callsThroughPointer))
      Reached.insert_range(Cubin.PointedTo);
    for (StringRef Kind : {"constant0", "constant2", "shared", "local"})
      include(".nv." + Kind + "." + Current.Name);
    findSlots(Current);
  }
  for (const Statement &S : Current.Statements) {
    Text += '\n';
    if (auto Use = Slots.find(&S); Use != Slots.end()) {
      auto [Operand, Contents] = Use->second;
      Text.append(S.Text.begin(), Operand.begin());
      spellNames({Statement::Data, (" " + Contents).str()});
      Text.append(Operand.end(), S.Text.end());
    } else {
      spellNames(S);
    }
    Text += S.Control;
  }
}

Closure Speller::spellAll(const Block &Kernel) {
  Closure Result;
  Reached.insert(&Kernel);
  // Spelling a block adds those that it refers to.
  for (size_t Next = 0; Next != Reached.size();) {
    const Block *Current = Reached[Next++];
    spellBlock(*Current);
    if (Current->IsFunction)
      Result.Functions.push_back(Current);
  }
  Result.Identity = contentHash(Text);
  return Result;
}

Closure closureOf(const Listing &Cubin, const Block &Kernel) {
  return Speller(Cubin).spellAll(Kernel);
}

} // namespace warplint::sass
