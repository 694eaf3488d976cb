#include "Analysis/Trace/Machine.h"
#include "Analysis/Trace/Traces.h"

using namespace clang;

namespace warplint::trace {

/// How often one access to global memory is recorded.
constexpr unsigned MaxGlobalEvents = 3;
/// More shared memory than any device has.
constexpr int64_t MaxSharedBytes = 1 << 18;

static bool isIn(const Value &Address, MemorySpace Space) {
  return Address.Base && Address.Base->Space == Space;
}

/// Zero if it is not known.
unsigned Machine::sizeOf(QualType Type) const {
  if (Type->isReferenceType())
    return 8;
  const auto *Record = Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (Type->isIncompleteType() || Type->isDependentType() ||
      Type->isFunctionType() || Type->isPlaceholderType() ||
      Type->isUndeducedType() || !Type->isConstantSizeType() ||
      (Record && Record->isInvalidDecl()))
    return 0;
  int64_t Bytes = Context.getTypeSizeInChars(Type).getQuantity();
  return Bytes <= INT32_MAX ? Bytes : 0;
}

/// What an access needs, which is less for a member of a packed structure.
static unsigned alignmentOf(const Expr *Code, QualType Type,
                            const ASTContext &Context) {
  CharUnits Needed = Context.getTypeAlignInChars(Type);
  while (Code) {
    Code = Code->IgnoreParenImpCasts();
    const auto *Member = dyn_cast<MemberExpr>(Code);
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Code);
    if (Member && isa<FieldDecl>(Member->getMemberDecl()) &&
        !Member->getMemberDecl()->isInvalidDecl())
      Needed = std::min(Needed, Context.getDeclAlign(Member->getMemberDecl()));
    Code = Element && writtenType(Element->getBase())->isArrayType()
               ? Element->getBase()
           : Member && !Member->isArrow() ? Member->getBase()
                                          : nullptr;
  }
  return Needed.getQuantity();
}

Event &Machine::emit(Event::Kind Kind, const Expr *Code) {
  Event &New = Out.Events.emplace_back(Event{Kind, Code, Now, Here});
  New.Ended = Ended & ~Now.Active;
  if (Summary)
    for (const Guard *Each = Now.Assumed; Each->Depth > Summary->Depth;
         Each = Each->Parent)
      New.IsDoubtful |= Each->passing() == Passing::Together;
  WorkLeft -= Width;
  return New;
}

void Machine::keepIfOverrun(Event Access) {
  constexpr size_t MaxOverruns = 16;
  if (Out.Overruns.size() < MaxOverruns && !Access.isShared() &&
      Access.Under.Assumed == Out.Of->Assumed &&
      firstOutside(Access, Access.witnesses()))
    Out.Overruns.push_back(std::move(Access));
}

void Machine::emitAccess(Event::Kind Kind, const Value &Address, QualType Type,
                         const Value &Data, const Expr *Code) {
  unsigned Bytes = sizeOf(Type);
  if (isOnHost() || Now.isDead() || !Bytes)
    return;
  if (isIn(Address, MemorySpace::Shared)) {
    ++Notable;
  } else if (++GlobalEvents[Code] > MaxGlobalEvents && !Address.Wrapped) {
    if (Address.Base && Address.Base->Bytes)
      keepIfOverrun(
          {Kind, Code->IgnoreParenImpCasts(), Now, Here, Address, {}, Bytes});
    return;
  }
  Event &New = emit(Kind, Code->IgnoreParenImpCasts());
  New.Address = Address;
  New.Data = Data;
  New.Bytes = Bytes;
  New.Alignment = alignmentOf(Code, Type, Context);
}

uint32_t Machine::addStaleRead(const Expr *Code, const Object *From,
                               unsigned Thread, std::optional<int64_t> Offset) {
  Out.StaleReads.push_back(
      {Code->IgnoreParenImpCasts(), From, Thread, Offset,
       unsigned(Out.Events.size()),
       !Out.IsGuessed && !Out.Of->IsSample && Now.Assumed == Out.Of->Assumed});
  return Out.StaleReads.size();
}

/// Gives the lanes that read shared memory what is known of its freshness.
Value Machine::markStale(Value Loaded, const Value &Address, unsigned Bytes,
                         const Expr *Code) {
  const Object &From = *Address.Base;
  if (From.IsBlurred || Summary || Now.isDead())
    return Loaded;
  const std::vector<uint32_t> &Freshness = From.Freshness;
  uint32_t Untouched =
      Freshness.empty()
          ? addStaleRead(Code, &From, firstOf(Now.Active), std::nullopt)
          : 0;
  if (!Untouched && (Out.IsGuessed || Now.Assumed->Weakest > Passing::First))
    return Loaded;
  Threads Reading = Now.Active & Now.Assumed->Likely;
  auto At = [&](unsigned Thread) {
    Lane Result = Loaded[Thread];
    int64_t Offset = Address[Thread].Number;
    Result.Stale = Untouched;
    if (Untouched || Address[Thread].Unknown || Offset < 0 ||
        Offset >= From.Bytes.value_or(MaxSharedBytes) ||
        (Address.width() > 1 && !Reading[Thread]))
      return Result;
    Result.Stale = Object::Unwritten;
    size_t End = std::min<size_t>(Offset + Bytes, Freshness.size());
    for (size_t Byte = Offset; Byte < End; ++Byte)
      if (Freshness[Byte] != Object::Unwritten) {
        Result.Stale = Freshness[Byte];
        break;
      }
    if (Result.Stale == Object::Unwritten)
      Result.Stale = addStaleRead(
          Code, &From, Address.width() > 1 ? Thread : firstOf(Now.Active),
          Offset);
    return Result;
  };
  return Value::generate(std::max(Loaded.width(), Address.width()), At)
      .like(Loaded);
}

void Machine::markWritten(const Value &Address, unsigned Bytes,
                          const Value &V) {
  Object &To = *Address.Base;
  for (unsigned Thread = 0; Thread < Width && !To.IsBlurred; ++Thread) {
    const Lane &At = Address[Thread];
    if (!Now.Active[Thread])
      continue;
    if (At.Unknown || At.Number < 0 || At.Number > MaxSharedBytes - Bytes) {
      To.IsBlurred = true;
      return;
    }
    if (To.Freshness.size() < size_t(At.Number) + Bytes)
      To.Freshness.resize(At.Number + Bytes, Object::Unwritten);
    std::fill_n(To.Freshness.data() + At.Number, Bytes, V[Thread].Stale);
  }
}

/// Notes the stale reads whose values \p Code gives to global memory.
void Machine::markStored(const Value &V, const Expr *Code) {
  // A bound that is not known may be what keeps those threads from storing.
  if (Out.StaleReads.empty() || Now.Assumed->Weakest > Passing::First)
    return;
  for (unsigned Thread = 0; Thread < Width; ++Thread)
    if (V[Thread].Stale && Now.Active[Thread] && Now.Assumed->Likely[Thread]) {
      StaleRead &Read = Out.StaleReads[V[Thread].Stale - 1];
      if (!Read.Stored && (Now.Assumed->Weakest == Passing::Together ||
                           !Read.Offset || Thread == firstOf(Now.Active)))
        Read.Stored = Code;
    }
}

Value Machine::load(const Value &Address, QualType Type, const Expr *Code,
                    Event::Kind Kind) {
  unsigned Bytes = sizeOf(Type);
  if (isIn(Address, MemorySpace::Local)) {
    const Object &From = *Address.Base;
    if (Type->isReferenceType() || !Bytes)
      return freshInEachThread();
    const Lane *At = Address.common(Now.Active);
    if (isOnHost() || From.Rest || Summary || !From.Declared || !At ||
        At->Unknown)
      return readLocal(Address, Bytes);
    // A test that is not decided may keep a loop to the elements that are set.
    if (From.Declared->getType()->isArrayType() && !From.Cells.empty() &&
        Now.Assumed != Out.Of->Assumed)
      return readLocal(Address, Bytes);
    auto Next = From.Cells.lower_bound(At->Number + Bytes);
    if (Now.isDead() ||
        (Next != From.Cells.begin() &&
         std::prev(Next)->first + std::prev(Next)->second.Bytes > At->Number))
      return readLocal(Address, Bytes);
    return Value(Lane{fresh()[0].Unknown, 0,
                      addStaleRead(Code, &From, firstOf(Now.Active), {})})
        .like(fresh());
  }
  if (Kind == Event::Read)
    emitAccess(Kind, Address, Type, {}, Code);
  Value Loaded = hashed(Address.Base ? Address.Base->Epoch : Epoch, Address);
  if (!isOnHost())
    Loaded.Sources = FromData | (Address.Sources & (FromBlock | FromUnknown));
  if (!isIn(Address, MemorySpace::Shared))
    return Loaded;
  // Each block has its own.
  Loaded = hashed(mix(mix(Out.Index[0], Out.Index[1]), Out.Index[2]), Loaded);
  Loaded.Sources |= FromBlock;
  return markStale(std::move(Loaded), Address, Bytes, Code);
}

void Machine::store(const Value &Address, QualType Type, const Value &V,
                    const Expr *Code, Event::Kind Kind) {
  unsigned Bytes = sizeOf(Type);
  if (isIn(Address, MemorySpace::Local))
    return Bytes ? writeLocal(Address, Bytes, V) : escape(Address);
  emitAccess(Kind, Address, Type, V, Code);
  escape(V);
  if (Address.Base)
    Address.Base->Epoch = mix(Address.Base->Epoch, 1);
  else
    forgetEscaped();
  if (isIn(Address, MemorySpace::Shared))
    markWritten(Address, Bytes, V);
  else if (!(Address.Sources & FromUnknown))
    markStored(V, Code);
}

/// One value that stands for the whole object at \p Address.
Value Machine::digest(const Value &Address, QualType Type, const Expr *Code) {
  if (!isIn(Address, MemorySpace::Local) || Type->isScalarType())
    return load(Address, Type, Code);
  const Lane *At = Address.common(Now.Active);
  if (!At || At->Unknown)
    return freshInEachThread();
  const Object &From = *Address.Base;
  Value Result = From.Rest ? hashed(At->Number, *From.Rest) : Value::unknown(1);
  SmallVector<Cell, 4> Parts;
  for (auto Next = From.Cells.lower_bound(At->Number);
       Next != From.Cells.end() && Next->first < At->Number + sizeOf(Type);
       ++Next)
    Parts.push_back(Next->second);
  for (const Cell &Part : Parts)
    Result = hashed(0, hashed(1, Result), readCell(Part, std::nullopt));
  return Result;
}

/// The same without Lane::Stale.
static Value freshened(const Value &V) {
  return Value::generate(V.width(),
                         [&](unsigned Thread) {
                           return Lane{V[Thread].Unknown, V[Thread].Number};
                         })
      .like(V);
}

void Machine::copy(const Value &To, const Value &From, QualType Type,
                   const Expr *ToCode, const Expr *FromCode) {
  const Lane *Source = From.common(Now.Active), *Target = To.common(Now.Active);
  bool IsFromCells =
      isIn(From, MemorySpace::Local) && Source && !Source->Unknown;
  std::vector<std::pair<int64_t, Cell>> Parts;
  unsigned Bytes = sizeOf(Type), Covered = 0;
  if (IsFromCells)
    for (auto Next = From.Base->Cells.lower_bound(Source->Number);
         Next != From.Base->Cells.end() && Next->first < Source->Number + Bytes;
         ++Next) {
      Parts.emplace_back(Next->first - Source->Number, Next->second);
      Covered += Next->second.Bytes;
    }
  if (!isIn(To, MemorySpace::Local) || !Target || Target->Unknown) {
    Value Whole = digest(From, Type, FromCode);
    for (const auto &[Offset, Part] : Parts)
      escape(readCell(Part, std::nullopt));
    return store(To, Type, freshened(Whole), ToCode);
  }

  Object &Into = *To.Base;
  if (Covered < Bytes) {
    Value Rest = !IsFromCells      ? digest(From, Type, FromCode)
                 : From.Base->Rest ? hashed(Source->Number, *From.Base->Rest)
                                   : fresh();
    Rest = freshened(Rest);
    auto Begin = Into.Cells.lower_bound(Target->Number);
    auto End = Into.Cells.lower_bound(Target->Number + Bytes);
    // The threads that do not copy keep what they had, which is now lost.
    if (Begin != End &&
        (!hasAllThreads() || Now.Assumed->Weakest != Passing::Together))
      Rest = freshInEachThread();
    for (auto Next = Begin; Next != End; ++Next)
      for (const Version &Given : Next->second.Versions)
        Rest = hashed(0, Rest, freshened(Given.Held));
    Into.Cells.erase(Begin, End);
    Into.Rest = Into.Rest ? choose(Now, hashed(0, Rest, *Into.Rest), *Into.Rest,
                                   Now.Assumed->Weakest == Passing::Together)
                          : Rest;
  }
  std::optional<Value> Older = IsFromCells ? From.Base->Rest : std::nullopt;
  for (const auto &[Offset, Part] : Parts)
    writeLocal(advance(To, Offset, 1), Part.Bytes, readCell(Part, Older));
}

} // namespace warplint::trace
