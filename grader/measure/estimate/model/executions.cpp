#include "grader/measure/estimate/model/executions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

namespace apod::estimating {
namespace {

using interpreter::Operation;
using interpreter::Site;

bool is_access(Unit unit) {
  return unit == Unit::kLoad || unit == Unit::kStore || unit == Unit::kAtomic || unit == Unit::kConstant;
}

// Whether the PTX instruction becomes exactly one of this kind, for each copy that ptxas makes of it.
bool is_counterpart(const Executed& one) {
  const Unit unit = one.instruction->unit;
  switch (one.site->operation) {
    case Operation::kFloat:
      return unit == Unit::kFloat;
    case Operation::kDouble:
      return unit == Unit::kDouble;
    case Operation::kCompare:
      return one.instruction->is_comparison;
    case Operation::kLoad:
      return unit == Unit::kLoad && one.instruction->is_local == (one.site->space == interpreter::Space::kLocal);
    case Operation::kStore:
      return unit == Unit::kStore && one.instruction->is_local == (one.site->space == interpreter::Space::kLocal);
    case Operation::kAtomic:
      return unit == Unit::kAtomic;
    case Operation::kShuffle:
      return unit == Unit::kShuffle;
    case Operation::kBarrier:
      return unit == Unit::kBarrier;
    default:
      return false;
  }
}

// ptxas calls routines of its own for the rare cases of a division or a root. Their lines mean nothing.
bool calls_routine_of_ptxas(const Executed& one) {
  return one.instruction->unit == Unit::kCall && one.site->operation != Operation::kCall;
}

struct CodeBlock {
  int first = 0;
  int end = 0;
  int loop = -1;       // the last instruction of the innermost loop round it
  int dominator = -1;  // the nearest earlier block that every way to it passes
};

// Only the edges that lead forward count, so one pass settles each block before those that it leads to.
void find_dominators(const std::vector<Executed>& code, std::vector<CodeBlock>& blocks) {
  std::vector<bool> is_entered(blocks.size());
  for (int from = 0; from < std::ssize(blocks); ++from) {
    const MachineInstruction& last = *code[blocks[from].end - 1].instruction;
    const bool jumps = last.unit == Unit::kBranch && last.target >= 0;
    const bool goes_on = last.is_guarded || (!jumps && last.unit != Unit::kExit);
    for (const int first : {jumps ? last.target : -1, goes_on ? blocks[from].end : -1}) {
      const auto to = std::ranges::lower_bound(blocks, first, {}, &CodeBlock::first);
      if (first < blocks[from].end || to == blocks.end() || to->first != first) continue;
      int ours = from;
      int theirs = is_entered[to - blocks.begin()] ? to->dominator : from;
      while (ours != theirs) (ours > theirs ? ours : theirs) = blocks[std::max(ours, theirs)].dominator;
      to->dominator = ours;
      is_entered[to - blocks.begin()] = true;
    }
  }
}

// No block runs more often than one of the same loop that every way to it passes.
double most_times(const CodeBlock& block, const std::vector<CodeBlock>& blocks, const std::vector<Executed>& code) {
  for (int at = block.dominator; at >= 0; at = blocks[at].dominator) {
    const double times = code[blocks[at].first].times;
    if (blocks[at].loop == block.loop && times > 0) return times;
  }
  return INFINITY;
}

// Those that can be reached.
std::vector<CodeBlock> blocks_of(const std::vector<Executed>& code) {
  const int count = static_cast<int>(code.size());
  std::set<int> starts{0, count};
  std::vector<bool> is_reached(count);
  std::vector<std::pair<int, int>> loops;
  for (std::vector<int> open{0}; !open.empty();) {
    int at = open.back();
    open.pop_back();
    for (; at >= 0 && at < count && !is_reached[at]; ++at) {
      is_reached[at] = true;
      const MachineInstruction& instruction = *code[at].instruction;
      if (instruction.unit != Unit::kBranch && instruction.unit != Unit::kExit && instruction.unit != Unit::kCall)
        continue;
      if (instruction.target >= 0 && instruction.target < count && !calls_routine_of_ptxas(code[at])) {
        starts.insert(open.emplace_back(instruction.target));
        if (instruction.unit == Unit::kBranch && instruction.target <= at) loops.emplace_back(instruction.target, at);
      }
      if (instruction.unit == Unit::kCall || (instruction.unit == Unit::kBranch && instruction.target < 0)) continue;
      starts.insert(at + 1);
      if (!instruction.is_guarded) break;
    }
  }
  std::ranges::sort(loops, {}, [](const auto& loop) { return loop.second - loop.first; });
  std::vector<CodeBlock> blocks;
  for (auto start = starts.begin(); *start < count; ++start) {
    const auto loop =
        std::ranges::find_if(loops, [&](const auto& one) { return one.first <= *start && *start <= one.second; });
    if (is_reached[*start]) blocks.push_back({*start, *std::next(start), loop == loops.end() ? -1 : loop->second});
  }
  find_dominators(code, blocks);
  return blocks;
}

// A site's copies, as how many each block holds. Copies in one loop run equally often. Of a loop that was unrolled,
// the longest form that its trips can fill does nearly all the work, and the others take the remainder.
std::map<int, double> share_among_copies(const Site& site, const std::map<int, int>& copies,
                                         const std::vector<CodeBlock>& blocks) {
  std::map<int, int> in_loop;
  for (const auto& [block, count] : copies) in_loop[blocks[block].loop] += count;
  int longest = 0;
  for (const auto& [loop, count] : in_loop) longest = count <= site.trips ? std::max(longest, count) : longest;
  std::map<int, double> times;
  double total = 0;
  for (const auto& [block, count] : copies) {
    const int length = in_loop[blocks[block].loop];
    times[block] = longest == 0 ? 1 : length == longest ? site.trips / length : length < longest ? 0.3 : 0.001;
    total += times[block] * count;
  }
  for (auto& [block, share] : times) share *= site.executions / total;
  return times;
}

void share_traffic(std::vector<Executed>& code) {
  std::map<const Site*, std::vector<Executed*>> accesses;
  for (Executed& one : code) {
    const bool is_spill = one.instruction->is_local && one.site->space != interpreter::Space::kLocal;
    if (is_access(one.instruction->unit) && one.site->traffic.requests > 0 && !is_spill &&
        (one.instruction->unit == Unit::kConstant) == (one.site->space == interpreter::Space::kConstant)) {
      accesses[one.site].push_back(&one);
    }
  }
  for (const auto& [site, all] : accesses) {
    double total = 0;
    for (const Executed* one : all) total += one->times;
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i]->share = all[i]->times / std::max(total, site->executions);
      all[i]->phase = static_cast<double>(i) / static_cast<double>(all.size());
    }
  }
}

}  // namespace

std::vector<Executed> count_executions(const MachineKernel& kernel, const interpreter::KernelRecord& record) {
  static const Site kBlank;
  std::map<int, const Site*> sites;
  for (const Site& site : record.sites) {
    if (!sites.contains(site.ptx_line) || site.operation != Operation::kOther) sites[site.ptx_line] = &site;
  }
  std::vector<Executed> code;
  for (const MachineInstruction& instruction : kernel.instructions) {
    const auto site = sites.find(instruction.ptx_line);
    code.push_back({&instruction, site == sites.end() ? &kBlank : site->second});
  }
  const std::vector<CodeBlock> blocks = blocks_of(code);

  // Each block hears from its instructions: from counterparts that always run, or failing those, from all.
  std::vector<std::array<std::vector<double>, 2>> opinions(blocks.size());
  for (const bool of_counterparts : {true, false}) {
    std::map<const Site*, std::map<int, int>> copies;
    std::set<std::pair<const Site*, int>> voters;
    for (int block = 0; block < std::ssize(blocks); ++block) {
      for (int i = blocks[block].first; i < blocks[block].end; ++i) {
        if (code[i].site == &kBlank || (of_counterparts && !is_counterpart(code[i]))) continue;
        int& count = copies[code[i].site][block];
        count = of_counterparts ? count + 1 : 1;
        if (!of_counterparts || !code[i].instruction->is_guarded) voters.emplace(code[i].site, block);
      }
    }
    for (const auto& [site, held] : copies) {
      // What one instruction of PTX grew into is no copy: all of it runs each time.
      const bool is_whole = !of_counterparts && site->operation != Operation::kFloat;
      for (const auto& [block, times] : share_among_copies(*site, held, blocks)) {
        const bool is_one_piece = is_whole && blocks[held.begin()->first].loop == blocks[held.rbegin()->first].loop;
        if (voters.contains({site, block}))
          opinions[block][of_counterparts ? 0 : 1].push_back(is_one_piece ? site->executions : times);
      }
    }
  }
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    std::vector<double>& heard = opinions[block][opinions[block][0].empty() ? 1 : 0];
    if (heard.empty()) continue;
    std::ranges::sort(heard);
    double times = heard[heard.size() / 2];
    // What ptxas sets up before an unrolled loop carries the lines of the loop's body.
    if (opinions[block][0].empty()) times = std::min(times, most_times(blocks[block], blocks, code));
    const std::span members = std::span(code).subspan(blocks[block].first, blocks[block].end - blocks[block].first);
    for (const Executed& one : members) {
      const Site& site = *one.site;
      if (calls_routine_of_ptxas(one) && site.operation != Operation::kWideDivision && !one.instruction->is_guarded)
        times = 0;
      // An atomic that shared memory lacks is a loop, which each lane that lost the last round goes through again.
      if (one.instruction->unit == Unit::kAtomic && site.space == interpreter::Space::kShared &&
          site.traffic.requests > 0 && members.back().instruction->target == blocks[block].first &&
          members.back().site == &site) {
        times *= site.traffic.collisions / site.traffic.requests;
      }
    }
    for (Executed& one : members) one.times = times;
  }
  share_traffic(code);
  return code;
}

}  // namespace apod::estimating
