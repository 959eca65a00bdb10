// Loads, stores, atomics and asynchronous copies.
#include <algorithm>

#include "grader/execute/interpreter/instructions/instructions.hpp"
#include "grader/execute/interpreter/machine/memory_watch.hpp"

namespace apod::interpreter {
namespace {

constexpr int kAccessCost = 18;
constexpr int kAtomicCost = 60;

template <class Address>
void locate_lanes(const Instruction& instruction, Warp& warp, Request& request) {
  const Address* addresses = warp.lanes<Address>(instruction.in[0]);
  Room room = warp.room_of(request.space);
  room.origin -= instruction.offset;
  bool strayed = false;
  for_lanes_quickly(warp.mask, [&](int lane) { request.places[lane] = room.locate(addresses[lane], lane, strayed); });
  warp.has_strayed = warp.has_strayed || strayed;
}

// Finds each lane's bytes, and tells the watch.
Request make_request(const Instruction& instruction, Warp& warp, Request::Use use, unsigned bytes) {
  Request request;
  request.space = warp.space_of(instruction);
  request.use = use;
  request.mask = warp.mask;
  request.bytes = bytes;
  instruction.in[0].is_wide ? locate_lanes<std::uint64_t>(instruction, warp, request)
                            : locate_lanes<std::uint32_t>(instruction, warp, request);
  if (warp.watch != nullptr && request.space != Space::kFrame) warp.watch->note(warp, instruction.site, request);
  return request;
}

template <class Stored, class Held>
void gather(const Request& request, std::size_t element, Held* lanes) {
  for_lanes_quickly(request.mask, [&](int lane) {
    Stored value;
    std::memcpy(&value, request.places[lane] + element * sizeof value, sizeof value);
    lanes[lane] = value;  // NOLINT(bugprone-signed-char-misuse): a signed load extends its sign
  });
}

template <class Stored>
void load(const Instruction& instruction, Warp& warp, void* /*result*/) {
  const auto use = static_cast<Request::Use>(instruction.mode);
  const Request request = make_request(instruction, warp, use, instruction.results.size() * sizeof(Stored));
  for (std::size_t i = 0; i < instruction.results.size(); ++i) {
    const Slot slot = instruction.results[i];
    slot.is_wide ? gather<Stored>(request, i, warp.lanes<std::uint64_t>(slot))
                 : gather<Stored>(request, i, warp.lanes<std::uint32_t>(slot));
  }
}

// From a named constant or one of the kernel's parameters, which is the same for all lanes.
template <class Stored>
void load_uniform(const Instruction& instruction, Warp& warp, void* result) {
  Stored value;
  std::memcpy(&value, warp.locate(Space::kConstant, warp.get(instruction.in[0], 0) + instruction.offset, 0),
              sizeof value);
  std::fill_n(static_cast<Stored*>(result), kLanes, value);
}

template <class Stored, class Held>
void scatter(const Request& request, std::size_t element, const Held* lanes) {
  for_lanes(request.mask, [&](int lane) {
    const auto value = static_cast<Stored>(lanes[lane]);
    std::memcpy(request.places[lane] + element * sizeof value, &value, sizeof value);
  });
}

template <class Stored>
void store(const Instruction& instruction, Warp& warp, void* /*result*/) {
  const Request request =
      make_request(instruction, warp, Request::Use::kWrite, instruction.values.size() * sizeof(Stored));
  for (std::size_t i = 0; i < instruction.values.size(); ++i) {
    const Slot slot = instruction.values[i];
    slot.is_wide ? scatter<Stored>(request, i, warp.lanes<std::uint64_t>(slot))
                 : scatter<Stored>(request, i, warp.lanes<std::uint32_t>(slot));
  }
}

template <class Stored>
void run_atomic(const Instruction& instruction, Warp& warp, void* /*result*/) {
  const Type type = instruction.type;
  const Request::Use use = type.is_float()            ? Request::Use::kFloatAtomic
                           : instruction.merges_lanes ? Request::Use::kMergedAtomic
                                                      : Request::Use::kAtomic;
  const Request request = make_request(instruction, warp, use, type.bytes());
  const bool adds_integers = instruction.mode == kAdd && !type.is_float();
  for_lanes(request.mask, [&](int lane) {
    Stored old = 0;
    std::memcpy(&old, request.places[lane], sizeof old);
    const auto value = static_cast<Stored>(warp.get(instruction.in[1], lane));
    const auto swapped = [&] { return old == value ? warp.get(instruction.in[2], lane) : old; };
    const auto next =
        static_cast<Stored>(adds_integers                         ? old + value
                            : instruction.mode == kCompareAndSwap ? swapped()
                                                                  : combine(instruction.mode, type, old, value));
    std::memcpy(request.places[lane], &next, sizeof next);
    if (!instruction.results.empty()) warp.set(instruction.results[0], lane, old);
  });
}

// It lands at once. `in[1]` is the place in shared memory, and `in[2]` the bytes to copy before the zeros.
void copy_to_shared(const Instruction& instruction, Warp& warp, void* /*result*/) {
  const Request request = make_request(instruction, warp, Request::Use::kRead, instruction.mode);
  for_lanes(request.mask, [&](int lane) {
    std::byte* to = warp.locate(Space::kShared,
                                warp.get(instruction.in[1], lane) + instruction.statement->operands[0].number, lane);
    std::memset(to, 0, request.bytes);
    std::memcpy(to, request.places[lane], std::min<std::uint64_t>(request.bytes, warp.get(instruction.in[2], lane)));
  });
}

Handler load_of(Type type) {
  if (type.bytes() == 8) return load<std::uint64_t>;
  if (type.bytes() == 4) return type.is_signed() ? load<std::int32_t> : load<std::uint32_t>;
  if (type.bytes() == 2) return type.is_signed() ? load<std::int16_t> : load<std::uint16_t>;
  return type.is_signed() ? load<std::int8_t> : load<std::uint8_t>;
}

void decode_load(Instruction& instruction, Slots& slots) {
  const Statement& statement = *instruction.statement;
  const Type type = instruction.type;
  slots.address(statement.operands.at(1), instruction);
  instruction.results = slots.all_of(statement.operands[0], type);
  instruction.run = load_of(type);
  for (const char* modifier : {"volatile", "relaxed", "acquire", "cg", "cv"}) {
    if (statement.has(modifier)) instruction.mode = static_cast<unsigned>(Request::Use::kUncachedRead);
  }
  if (instruction.space == Space::kConstant && !statement.operands[1].declared && instruction.results.size() == 1 &&
      instruction.results[0].bytes() == kLanes * type.bytes()) {
    instruction.run = type.is_wide() ? load_uniform<std::uint64_t> : load_uniform<std::uint32_t>;
    instruction.result = instruction.results[0];
    instruction.has_result = true;
    instruction.cost = 1;
  }
}

}  // namespace

Combination combination_of(const Statement& statement) {
  constexpr const char* kNames[] = {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"};
  for (unsigned i = 0; i < std::size(kNames); ++i) {
    if (statement.has(kNames[i])) return static_cast<Combination>(i);
  }
  throw Unsupported(statement.spelling);
}

std::uint64_t combine(unsigned combination, Type type, std::uint64_t old, std::uint64_t value) {
  if (type.is_float() && combination == kAdd) {
    const auto sum = [&](int shift) {
      return real_bits(real_value(old >> shift, type) + real_value(value >> shift, type), type);
    };
    return type.is_pair ? sum(16) << 16 | sum(0) : sum(0);
  }
  old = fitted(old, type);
  value = fitted(value, type);
  const bool is_less =
      type.is_signed() ? static_cast<std::int64_t>(old) < static_cast<std::int64_t>(value) : old < value;
  switch (combination) {
    case kAdd:
      return old + value;
    case kMin:
      return is_less ? old : value;
    case kMax:
      return is_less ? value : old;
    case kAnd:
      return old & value;
    case kOr:
      return old | value;
    case kXor:
      return old ^ value;
    case kIncrement:
      return is_less ? old + 1 : 0;
    case kDecrement:
      return old == 0 || old > value ? value : old - 1;
    default:
      return value;
  }
}

bool decode_access(Instruction& instruction, Slots& slots, Site& site) {
  const Statement& statement = *instruction.statement;
  const std::vector<Operand>& operands = statement.operands;
  const Type type = instruction.type;
  if (statement.opcode == "ld" || statement.opcode == "ldu") {
    site.operation = Operation::kLoad;
    instruction.cost = kAccessCost;
    decode_load(instruction, slots);
  } else if (statement.opcode == "st") {
    site.operation = Operation::kStore;
    instruction.cost = kAccessCost;
    slots.address(operands.at(0), instruction);
    instruction.values = slots.all_of(operands.at(1), type);
    instruction.run = type.bytes() == 8   ? store<std::uint64_t>
                      : type.bytes() == 4 ? store<std::uint32_t>
                      : type.bytes() == 2 ? store<std::uint16_t>
                                          : store<std::uint8_t>;
  } else if ((statement.opcode == "atom" || statement.opcode == "red") && !operands.back().is_list) {
    site.operation = Operation::kAtomic;
    const std::size_t at = statement.opcode == "atom" ? 1 : 0;
    if (at == 1) instruction.results = slots.all_of(operands[0], type);
    slots.address(operands.at(at), instruction);
    instruction.in[1] = slots.of(operands.at(at + 1), type);
    instruction.in[2] = slots.of(operands.back(), type);
    instruction.mode = combination_of(statement);
    instruction.cost = kAtomicCost;
    instruction.run = type.bytes() == 8   ? run_atomic<std::uint64_t>
                      : type.bytes() == 4 ? run_atomic<std::uint32_t>
                                          : run_atomic<std::uint16_t>;
  } else if (statement.opcode == "cp" && (statement.has("ca") || statement.has("cg"))) {
    site.operation = Operation::kLoad;
    slots.address(operands.at(0), instruction);
    instruction.in[1] = instruction.in[0];
    slots.address(operands.at(1), instruction);
    instruction.space = Space::kGlobal;
    instruction.mode = std::clamp<std::int64_t>(operands.at(2).number, 4, 16);
    instruction.in[2] = slots.of(operands.back(), {});
    instruction.cost = kAtomicCost;
    instruction.run = copy_to_shared;
  }
  return instruction.run != nullptr;
}

}  // namespace apod::interpreter
