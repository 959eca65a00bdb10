#include "grader/measure/estimate/gains.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "common/base/parallel.hpp"

namespace apod::estimating {
namespace {

using interpreter::Operation;
using interpreter::Site;
using interpreter::Space;

// What a time is worked out from.
struct Supposition {
  interpreter::Recording recording;
  CardModel card;

  void edit_sites(Space space, bool of_atomics, const std::function<void(Site&)>& edit) {
    for (interpreter::KernelRecord& kernel : recording.kernels) {
      for (Site& site : kernel.sites) {
        if (site.space == space && site.traffic.requests > 0 && (site.operation == Operation::kAtomic) == of_atomics)
          edit(site);
      }
    }
  }

  void edit_launches(const std::function<void(interpreter::Step&)>& edit) {
    for (interpreter::Step& step : recording.steps) {
      if (step.kind == interpreter::Step::Kind::kLaunch) edit(step);
    }
  }

  void drop(std::initializer_list<interpreter::Step::Kind> kinds) {
    for (interpreter::Step& step : recording.steps) {
      if (std::ranges::count(kinds, step.kind) > 0)
        step = {.kind = interpreter::Step::Kind::kHost, .times = step.times};
    }
  }
};

void remove_conflicts(Site& site) {
  site.traffic.passes = std::min(site.traffic.passes, std::max(site.traffic.requests, site.traffic.bytes / 128));
}

void coalesce(Site& site) {
  interpreter::Traffic& traffic = site.traffic;
  const double kept = std::min(1.0, std::max(traffic.requests, traffic.bytes / 32) / traffic.sectors);
  remove_conflicts(site);
  traffic.lines = std::min(traffic.lines, traffic.passes);
  traffic.sectors *= kept;
  traffic.l2_sectors = std::min(traffic.l2_sectors, traffic.sectors);
  traffic.l2_lines = std::min(traffic.l2_lines, traffic.lines);
}

void move_to_shared(Site& site) {
  site.space = Space::kShared;
  remove_conflicts(site);
}

void stage_what_is_reread(Supposition& what) {
  double from_dram = 0;
  what.edit_launches([&](const interpreter::Step& launch) { from_dram += launch.times * launch.dram_bytes; });
  double read = 0;
  what.edit_sites(Space::kGlobal, false,
                  [&](const Site& site) { read += site.operation == Operation::kStore ? 0 : site.traffic.bytes; });
  if (read < 8 * from_dram) return;
  what.edit_sites(Space::kGlobal, false, [](Site& site) {  // a walk that lanes take by themselves cannot be tiled
    const bool is_regular =
        site.operation == Operation::kMatrixAccess || site.traffic.lines < 2.5 * site.traffic.requests;
    if (site.operation != Operation::kStore && site.trips > 1 && is_regular && site.lanes > 28 * site.executions)
      move_to_shared(site);
  });
}

void add_up_before_atomics(Supposition& what) {
  for (const Space space : {Space::kGlobal, Space::kShared}) {
    what.edit_sites(space, true, [](Site& site) {
      site.traffic.passes *= site.traffic.requests / site.traffic.collisions;
      site.traffic.collisions = site.traffic.requests;
    });
  }
  what.edit_launches([](interpreter::Step& launch) { launch.hottest_ns /= launch.threads; });
}

void fill_warps(Supposition& what) {
  std::vector<double> kept;
  for (const interpreter::KernelRecord& kernel : what.recording.kernels) {
    Site all;
    for (const Site& site : kernel.sites) all.executions += site.executions, all.lanes += site.lanes;
    kept.push_back(all.lanes / all.executions / 32);
  }
  what.edit_launches([&](interpreter::Step& launch) {
    const double share = kept.at(launch.kernel);
    launch.work *= share;
    if (launch.threads < 32) {
      launch.blocks = std::ceil(launch.blocks * share);
    } else {
      for (double* work : {&launch.largest_work, &launch.path, &launch.longest_path}) *work *= share;
    }
  });
}

void spread_evenly(Supposition& what) {
  what.edit_launches([&](interpreter::Step& launch) {
    const double blocks = std::max<double>(launch.blocks, launch.resident * what.card.sms);
    launch.longest_path = launch.path *= launch.blocks / blocks;
    launch.largest_work = launch.work / blocks;
    launch.blocks = blocks;
  });
}

// A function that a kernel calls has its sites after the kernel's, and if it is a library's, all at the line of the
// call.
void do_without_doubles(Supposition& what) {
  what.card.fp64_lanes = what.card.fp32_lanes;
  what.card.conversion_lanes = what.card.int_lanes;
  for (interpreter::KernelRecord& kernel : what.recording.kernels) {
    std::set<Place> calls;
    for (const Site& site : kernel.sites) {
      if (site.operation == Operation::kCall) calls.emplace(site.file, site.line);
    }
    const auto is_own = [&](const Site& site) { return !calls.contains({site.file, site.line}); };
    const std::span called(std::find_if(kernel.sites.rbegin(), kernel.sites.rend(), is_own).base(), kernel.sites.end());
    if (called.size() == kernel.sites.size() || std::ranges::count(called, Operation::kDouble, &Site::operation) == 0)
      continue;
    for (Site& site : called) site.executions = 0;
  }
}

struct Change {
  const char* words;
  void (*suppose)(Supposition&);
};

using enum interpreter::Step::Kind;
constexpr Change kChanges[] = {
    {"Let neighbouring threads touch neighbouring addresses",
     [](Supposition& what) { what.edit_sites(Space::kGlobal, false, coalesce); }},
    {"Remove the bank conflicts, by padding rows or by reading along them",
     [](Supposition& what) { what.edit_sites(Space::kShared, false, remove_conflicts); }},
    {"Fetch what is read again and again into shared memory, once a block", stage_what_is_reread},
    {"Add up within each warp and block, and make one atomic a block", add_up_before_atomics},
    {"Keep all 32 lanes of each warp at work", fill_warps},
    {"Split the work evenly, among enough blocks to fill the card", spread_evenly},
    {"Use float for double, also in constants, and multiply in place of pow", do_without_doubles},
    {"Do the host's part in a kernel, so that the data stays on the card",
     [](Supposition& what) { what.drop({kHost, kCallback, kUpload, kDownload, kWait}); }},
    {"Take memory from context.scratch, and allocate none in the call",
     [](Supposition& what) { what.drop({kAllocation}); }},
    {"Make far fewer launches",
     [](Supposition& what) {
       if (what.recording.order.size() < 10) return;
       what.edit_launches([](interpreter::Step& launch) { launch.in_graph = true; });
     }},
};

}  // namespace

std::vector<Gain> find_gains(const interpreter::Recording& recording, const MachineCode& code, const CardModel& card,
                             double milliseconds) {
  constexpr double kLeastGain = 1.1;
  constexpr std::size_t kGainsShown = 3;
  std::vector<Gain> gains(std::size(kChanges));
  parallel_for(std::ssize(gains), [&](std::int64_t i) {
    Supposition what{recording, card};
    kChanges[i].suppose(what);
    gains[i] = {kChanges[i].words, time_call(what.recording, code, what.card).milliseconds};
  });
  std::erase_if(gains, [&](const Gain& gain) { return !(kLeastGain * gain.milliseconds <= milliseconds); });
  std::ranges::stable_sort(gains, {}, &Gain::milliseconds);
  gains.resize(std::min(gains.size(), kGainsShown));
  return gains;
}

}  // namespace apod::estimating
