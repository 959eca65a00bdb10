// Shuffles, votes, matches and reductions, among the lanes that have come to them together.
#include "grader/execute/interpreter/instructions/instructions.hpp"

namespace apod::interpreter {
namespace {

enum Route : unsigned { kByIndex, kFromBelow, kFromAbove, kButterfly };
enum Question : unsigned { kBallot, kAllAgree, kAnyAgrees, kIsUniform };

template <Route kRoute>
void shuffle(const Instruction& instruction, Warp& warp, void* /*result*/) {
  std::array<std::uint32_t, kLanes> values;
  std::memcpy(values.data(), warp.lanes<void>(instruction.in[0]), sizeof values);
  const int* distances = warp.lanes<int>(instruction.in[1]);
  const int* limits = warp.lanes<int>(instruction.in[2]);
  auto* results = warp.lanes<std::uint32_t>(instruction.results[0]);
  Mask* validity = instruction.results.size() > 1 ? warp.lanes<Mask>(instruction.results[1]) : nullptr;
  for_lanes(warp.mask, [&](int lane) {
    const int by = distances[lane] & 31;
    const int segment = limits[lane] >> 8 & 31;
    const int bound = (lane & segment) | (limits[lane] & 31 & ~segment);
    const int sources[] = {(lane & segment) | (by & ~segment), lane - by, lane + by, lane ^ by};
    const bool is_valid = kRoute == kFromBelow ? sources[kRoute] >= bound : sources[kRoute] <= bound;
    results[lane] = values[is_valid ? sources[kRoute] : lane];
    if (validity != nullptr) validity[lane] = is_valid ? ~Mask{0} : 0;
  });
}

// The lanes that one of them has named, of those that are here.
Mask members_for(const Instruction& instruction, const Warp& warp, int lane) {
  return warp.mask & warp.lanes<Mask>(instruction.in[1])[lane];
}

template <Question kQuestion>
void vote(const Instruction& instruction, Warp& warp, void* result) {
  const Mask holding = warp.holding(instruction.in[0]) ^ (instruction.statement->operands[1].is_negated ? ~Mask{0} : 0);
  std::array<Mask, kLanes> answers;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Mask members = members_for(instruction, warp, lane);
    const Mask ayes = holding & members;
    const bool holds = (kQuestion != kAnyAgrees && ayes == members) || (kQuestion == kAnyAgrees && ayes != 0) ||
                       (kQuestion == kIsUniform && ayes == 0);
    answers[lane] = kQuestion == kBallot ? ayes : holds ? ~Mask{0} : 0;
  }
  std::memcpy(result, answers.data(), sizeof answers);
}

// A match gathers the lanes that hold the same value, and a reduction all values.
void gather_from_members(const Instruction& instruction, Warp& warp, void* /*result*/) {
  const bool is_match = instruction.statement->opcode[0] == 'm';
  std::array<std::uint64_t, kLanes> values;
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = warp.get(instruction.in[0], lane);
  for_lanes(warp.mask, [&](int lane) {
    std::uint64_t result = is_match ? Mask{1} << lane : values[lane];
    for_lanes(members_for(instruction, warp, lane) & ~(Mask{1} << lane), [&](int other) {
      if (!is_match) result = combine(instruction.mode, instruction.type, result, values[other]);
      if (is_match && values[other] == values[lane]) result |= Mask{1} << other;
    });
    warp.set(instruction.results[0], lane, result);
  });
}

void tell_active_mask(const Instruction& instruction, Warp& warp, void* /*result*/) {
  for_lanes(warp.mask, [&](int lane) { warp.set(instruction.results[0], lane, warp.mask); });
}

}  // namespace

bool decode_warp_call(Instruction& instruction, Slots& slots, Site& site) {
  const Statement& statement = *instruction.statement;
  const std::string& opcode = statement.opcode;
  int cost = 24;
  if (opcode == "shfl") {
    site.operation = Operation::kShuffle;
    instruction.run = statement.has("up")     ? shuffle<kFromBelow>
                      : statement.has("down") ? shuffle<kFromAbove>
                      : statement.has("bfly") ? shuffle<kButterfly>
                                              : shuffle<kByIndex>;
  } else if (opcode == "vote" && statement.has("sync")) {
    instruction.run = statement.has("all")   ? vote<kAllAgree>
                      : statement.has("any") ? vote<kAnyAgrees>
                      : statement.has("uni") ? vote<kIsUniform>
                                             : vote<kBallot>;
    instruction.has_result = true;
    cost = 4;
  } else if (opcode == "redux" || (opcode == "match" && statement.has("any"))) {
    instruction.run = gather_from_members;
    if (opcode == "redux") instruction.mode = combination_of(statement);
    cost = 400;
  } else if (opcode == "activemask") {
    instruction.run = tell_active_mask;
  } else {
    return false;
  }
  instruction.cost = cost;
  instruction.results = slots.all_of(statement.operands.at(0), {});
  instruction.result = instruction.results.at(0);
  for (std::size_t i = 1; i < statement.operands.size(); ++i)
    instruction.in.at(i - 1) = slots.of(statement.operands[i], {});
  return true;
}

}  // namespace apod::interpreter
