#include "grader/emulator/device/sites.hpp"

#include <algorithm>

#include "grader/emulator/device/grid.hpp"

namespace apod::emulator {
namespace {

constexpr std::size_t kMostInstructions = 1 << 17;  // what a Record can name
// Past these, a log of shared loads goes to the race detector, and one of global loads is dropped.
constexpr std::size_t kMostSharedEntries = 1 << 15;
constexpr std::size_t kMostGlobalEntries = 1 << 11;

void rewind(Site& site) {
  site.next = site.log.data();
  site.passes.clear();
  if (!site.is_open) site.end = site.next;
}

void close_site(Site& site) {
  site.is_open = false;
  site.end = site.next;
}

}  // namespace

Instruction* Sites::instruction_for(Access access, unsigned width, CodeAddress place) {
  Instruction*& known = instructions_by_key_[site_key(access, width, place)];
  if (known == nullptr && instructions_.size() < kMostInstructions) {
    known = &instructions_.emplace_back(Instruction{place, access, width, static_cast<unsigned>(instructions_.size())});
    card().report.lines().note_callers(place);
  }
  return known;
}

RegionUse& Sites::use_of(Region& region) {
  RegionUse*& known = uses_by_region_[&region];
  if (known == nullptr) known = &uses_.emplace_back(RegionUse{.region = &region, .footprint = {.base = region.base}});
  return *known;
}

Site* Sites::find(Access access, unsigned width, CodeAddress place, Region& region) {
  Instruction* instruction = instruction_for(access, width, place);
  if (instruction == nullptr) return nullptr;
  Site*& site = sites_by_use_[{instruction, &region}];
  if (site == nullptr) {
    constexpr std::uint32_t kRareWord = 0xF5A3C96D;
    site = &sites_.emplace_back();
    site->key = site_key(access, width, place);
    site->base = region.base;
    site->last_offset = region.bytes - width;
    site->poison = region.is_all_written ? kRareWord : region.poison;
    site->is_shared = region.space == Space::shared;
    site->access = access;
    site->width = width;
    site->region = &region;
    site->instruction = instruction;
    site->use = &use_of(region);
    site->place = site->reach.place = place;
    site->is_disturbed = grid_.trial().chooses(*site);
    if (access == Access::load) site->use->plain_loads.push_back(site);
    site->use->atomics_are_ordered |= is_block_scoped(access) || is_volatile(access);
  }
  if (Site*& recent = recent_site(place); recent != site) site->displaced = std::exchange(recent, site);
  return site;
}

void Sites::forget_recent() {
  for (const Instruction& instruction : instructions_) recent_site(instruction.place) = &no_site;
}

bool Sites::is_watched(const Site& site) const {
  return site.use->written_at >= grid_.ordering().unsettled_since(site.is_shared);
}

void Sites::enter_interval(Site& site) {
  site.interval = interval_;
  if (Instruction& instruction = *site.instruction; std::exchange(instruction.interval, interval_) != interval_) {
    instruction.order = in_interval_.size();
    if (is_store(site.access)) instruction.writers.reset();
  }
  if (!is_load(site.access)) {
    grid_.helpers().before_writing(*site.region);
    if (grid_.is_checking()) {
      if (!is_watched(site)) {
        // An earlier block that a helper has not seen might have begun the watch, and so kept loads that are now lost.
        if (!site.is_shared && !site.use->plain_loads.empty()) leave_if_helper();
        catch_up(*site.use);
      }
      site.use->written_at = grid_.ordering().now();
    }
  }
  site.is_eager = grid_.trial().is_on() || (grid_.is_checking() && (site.access != Access::load || is_watched(site)));
  site.is_eager |= observer != nullptr && observer->sees_each_access;
  in_interval_.push_back(&site);
}

void Sites::open(Site& site) {
  if (site.interval != interval_) enter_interval(site);
  if (!std::exchange(site.is_open, true)) open_.push_back(&site);
  if (const std::size_t logged = site.logged(); logged == site.log.size()) {
    site.log.resize(2 * logged + kLanes);
    site.next = site.log.data() + logged;
  }
  site.end = site.log.data() + site.log.size();
}

// Gives the race detector the loads of a region that it has not seen, in their order, and has it see those to come.
void Sites::catch_up(const RegionUse& use) {
  struct Stretch {
    std::uint64_t time;
    const Site* site;
    std::span<const LogEntry> entries;
  };
  std::vector<Stretch> stretches;
  for (Site* site : use.plain_loads) {
    if (std::exchange(site->is_eager, true)) continue;
    std::size_t start = 0;
    const auto add = [&](const Site::Pass& pass) {
      stretches.push_back({pass.time, site, std::span(site->log).subspan(start, pass.end - start)});
      start = pass.end;
    };
    std::ranges::for_each(site->passes, add);
    add({site->logged(), pass_time_});
  }
  std::ranges::stable_sort(stretches, {}, &Stretch::time);
  for (const auto& [time, site, entries] : stretches) grid_.races().recall_reads(*site, entries, time);
}

void Sites::end_pass(int warp) {
  std::erase_if(open_, [&](Site* site) {
    const std::size_t start = site->counted();
    const std::size_t end = site->logged();
    if (start == end) {
      close_site(*site);
      return true;
    }
    if (!grid_.is_checking()) {
      site->next = site->log.data() + start;
      return false;
    }
    grid_.counter().count(*site, std::span(site->log).subspan(start, end - start), warp);
    if (observer != nullptr) observer->note_pass(*site, std::span(site->log).subspan(start, end - start), warp);
    site->passes.push_back({end, pass_time_});
    const bool is_full = end > (site->is_shared ? kMostSharedEntries : kMostGlobalEntries);
    if (is_full && site->is_shared && !site->is_eager) catch_up(*site->use);
    if (site->is_eager || is_full) rewind(*site);
    return false;
  });
}

void Sites::end_interval(bool may_go_on) {
  for (Site* site : in_interval_) {
    if (may_go_on && site->is_shared && !site->is_eager && grid_.is_checking()) catch_up(*site->use);
    close_site(*site);
    if (site->is_shared || site->is_eager) rewind(*site);
  }
  open_.clear();
  in_interval_.clear();
  ++interval_;
}

}  // namespace apod::emulator
