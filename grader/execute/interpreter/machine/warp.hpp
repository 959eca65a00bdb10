/// @file
/// A running warp, as its instructions see it.
#pragma once

#include <bit>
#include <cstring>

#include "grader/execute/interpreter/machine/code.hpp"

namespace apod::interpreter {

class MemoryWatch;

/// A generic address has its space in its top byte. A global one is a plain pointer.
constexpr int kSpaceShift = 56;
constexpr std::uint64_t tag_of(Space space) {
  return space == Space::kShared || space == Space::kLocal
             ? std::uint64_t{static_cast<std::uint8_t>(space)} << kSpaceShift
             : 0;
}

/// Calls `visit` with each lane of the mask.
template <class Visit>
void for_lanes(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

/// The same with a second, quicker loop for a whole warp. It is for the few instructions that take most of the time.
template <class Visit>
[[gnu::always_inline]] inline void for_lanes_quickly(Mask mask, Visit visit) {
  if (mask != ~Mask{0}) return for_lanes(mask, visit);
#pragma GCC unroll 4
  for (int lane = 0; lane < kLanes; ++lane) visit(lane);
}

/// The bytes of one space. Loops over the lanes take a copy, which their stores cannot be feared to change.
struct Room {
  std::byte* start = nullptr;  ///< Lane 0's.
  std::size_t size = 0;
  std::size_t lane_stride = 0;
  std::uint64_t origin = 0;  ///< The address of `start`.
  std::uint64_t address_bits = 0;
  std::byte* nowhere = nullptr;

  /// An address that lies outside gives bytes that mean nothing, and sets `strayed`.
  std::byte* locate(std::uint64_t address, int lane, bool& strayed) const {
    address = (address - origin) & address_bits;
    if (address < size) [[likely]]
      return start + lane * lane_stride + address;
    strayed = true;
    return nowhere;
  }
};

struct Warp {
  std::byte* file = nullptr;  ///< The registers of the function that it is in.
  Mask mask = 0;              ///< The lanes that run this instruction.
  int number = 0;             ///< In its block.
  double weight = 1;          ///< How many executions this one stands for, in a loop that was shortened.
  std::span<std::byte> global;
  std::span<std::byte> shared;
  std::byte* stacks = nullptr;  ///< The local memory of each lane in turn.
  std::size_t stack_bytes = 0;
  MemoryWatch* watch = nullptr;  ///< Null while a block runs only for its results and its counts of instructions.
  bool has_strayed = false;

  template <class T>
  T* lanes(Slot slot) const {
    return reinterpret_cast<T*>(file + slot.offset);
  }
  std::uint64_t get(Slot slot, int lane) const {
    return slot.is_wide ? lanes<std::uint64_t>(slot)[lane] : lanes<std::uint32_t>(slot)[lane];
  }
  void set(Slot slot, int lane, std::uint64_t bits) const {
    if (slot.is_wide) {
      lanes<std::uint64_t>(slot)[lane] = bits;
    } else {
      lanes<std::uint32_t>(slot)[lane] = static_cast<std::uint32_t>(bits);
    }
  }

  /// The lanes in which a predicate holds.
  Mask holding(Slot predicate) const {
    Mask found = 0;
    for (int lane = 0; lane < kLanes; ++lane) found |= lanes<Mask>(predicate)[lane] & kLaneBits[lane];
    return found;
  }

  Room room_of(Space space) const {
    constexpr std::uint64_t kNarrow = 0xffffffff;
    if (space == Space::kShared) return {shared.data(), shared.size(), 0, 0, kNarrow, global.data()};
    if (space == Space::kLocal || space == Space::kFrame)
      return {stacks, stack_bytes, stack_bytes, 0, kNarrow, global.data()};
    return {global.data(),     global.size(), 0, reinterpret_cast<std::uintptr_t>(global.data()),
            ~std::uint64_t{0}, global.data()};
  }

  std::byte* locate(Space space, std::uint64_t address, int lane) {
    return room_of(space).locate(address, lane, has_strayed);
  }

  /// The space of the instruction's address in `in[0]`. For a generic one, the first lane speaks for all.
  Space space_of(const Instruction& instruction) const {
    if (instruction.space != Space::kGeneric) return instruction.space;
    const std::uint64_t tag = get(instruction.in[0], std::countr_zero(mask)) >> kSpaceShift << kSpaceShift;
    return tag == tag_of(Space::kShared)  ? Space::kShared
           : tag == tag_of(Space::kLocal) ? Space::kLocal
                                          : Space::kGlobal;
  }

  static constexpr std::array<Mask, kLanes> kLaneBits = [] {
    std::array<Mask, kLanes> bits{};
    for (int lane = 0; lane < kLanes; ++lane) bits[lane] = Mask{1} << lane;
    return bits;
  }();
};

}  // namespace apod::interpreter
