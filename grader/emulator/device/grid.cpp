#include "grader/emulator/device/grid.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "common/base/text.hpp"
#include "grader/emulator/device/counts/cooperation.hpp"
#include "grader/emulator/progress.hpp"

namespace apod::emulator {

uint3 block_index asm("apod_block_index");
uint3 block_size asm("apod_block_size");
uint3 grid_size asm("apod_grid_size");

namespace {

// Each has a stack, and a process may have only so many mappings.
constexpr std::size_t kMostWaitingThreads = 16'384;

long long launches_so_far = 0;

std::string index_name(std::uint64_t position, dim3 size) {
  const uint3 index = index_at(position, size);
  if (size.z > 1) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
  return size.y > 1 ? fmt::format("({}, {})", index.x, index.y) : std::to_string(index.x);
}

}  // namespace

void throw_outside_kernel() {
  throw std::logic_error("host code called a kernel without <<<...>>>, or a device function");
}

uint3 index_at(std::uint64_t position, dim3 size) {
  return {static_cast<unsigned>(position % size.x), static_cast<unsigned>(position / size.x % size.y),
          static_cast<unsigned>(position / size.x / size.y)};
}

Grid::Grid(const Kernel& kernel, const LaunchShape& shape, std::size_t shared_limit, CodeAddress place)
    : kernel_(kernel),
      shape_(shape),
      shared_limit_(shared_limit),
      place_(place),
      blocks_(std::uint64_t{shape.grid.x} * shape.grid.y * shape.grid.z),
      first_tick_(launches_so_far++ << 36),
      trial_(*this),
      ordering_(card().clock),
      races_(*this, ordering_),
      sites_(*this),
      counter_(block_threads()),
      garbage_(*this),
      helpers_(*this),
      unstarted_{0, trial_.blocks_to_run()} {
  ++launches_begun;
}

bool Grid::run() {
  block_size = shape_.block;
  grid_size = shape_.grid;
  card().dynamic_shared_region->bytes = shape_.shared_bytes;
  shared_.track(*card().dynamic_shared_region);

  for (bool prefers_new = false; !fault_ && choose_block(prefers_new);) {
    block_index = index_at(position(), shape_.grid);
    const Block::Outcome outcome = block_->run();
    trial_.leave_block();
    prefers_new = outcome == Block::Outcome::waits_for_a_block;
    if (outcome == Block::Outcome::faulted) fault_ = block_->take_fault();
    if (outcome == Block::Outcome::finished || outcome == Block::Outcome::faulted) {
      end_block(fault_.has_value());
    } else if (outcome == Block::Outcome::left || trial_.has_left_work()) {
      trial_.leave_work();
      shared_.fill();
    } else {
      put_aside(prefers_new ? polling_ : at_grid_barrier_);
    }
  }
  leave_if_helper();
  helpers_.dismiss();
  sites_.forget_recent();
  trial_.end_launch();
  races_.end_launch();
  garbage_.end_launch();
  if (fault_ && fault_->kind.empty()) return true;
  if (fault_) card().report.add(*fault_);
  card().report.place_strays(place_);
  publish();
  return !fault_;
}

// Returns false when there is nothing left to run.
bool Grid::choose_block(bool prefers_new) {
  const std::size_t waiting = polling_.size() + at_grid_barrier_.size();
  if (waiting == 0 && is_checking() && !is_cooperative_) helpers_.share_out(unstarted_);
  const bool has_room = is_cooperative_ || (waiting + 1) * block_threads() <= kMostWaitingThreads;
  if (!unstarted_.empty() && has_room && (prefers_new || polling_.empty())) {
    start_block();
    return true;
  }
  if (polling_.empty() && !at_grid_barrier_.empty()) release_grid_barrier();
  if (polling_.empty()) return false;
  resume_block();
  return true;
}

void Grid::start_block() {
  if (!block_) block_ = std::make_unique<Block>(*this, shape_.block);
  block_->start(trial_.position_of(unstarted_.first++));
  ordering_.start_block(block_->order(), position());
  journal_.clear();
}

void Grid::put_aside(std::deque<WaitingBlock>& queue) {
  leave_if_helper();
  helpers_.dismiss();
  unstarted_.end = trial_.blocks_to_run();
  garbage_.drop_block();
  queue.push_back({std::move(block_), shared_.take(), counter_.take_loads()});
}

void Grid::resume_block() {
  WaitingBlock& next = polling_.front();
  block_ = std::move(next.block);
  shared_.restore(std::move(next.shared));
  counter_.restore_loads(std::move(next.loads));
  polling_.pop_front();
  ordering_.resume_block(block_->order());
  journal_.clear();
  journal_.give_up();
}

void Grid::end_block(bool has_faulted) {
  for (const Thread& thread : block_->threads()) counter_.count_thread(thread.accesses);
  ++blocks_ended;
  counter_.end_block();
  garbage_.end_block(has_faulted);
  shared_.fill();
  idle_polls_ = 0;
}

void Grid::release_grid_barrier() {
  if (trial_.has_left_work()) return;
  if (at_grid_barrier_.size() < blocks_) {
    fault_ = {"divergent_barrier", at_grid_barrier_.front().block->last_barrier(),
              fmt::format("only {} of {} blocks reach this barrier for the grid, and the others have ended\n"
                          "every block must reach it: guard the work instead of returning",
                          at_grid_barrier_.size(), blocks_)};
    return;
  }
  ordering_.pass_grid_barrier();
  polling_.swap(at_grid_barrier_);
  idle_polls_ = 0;
}

Fault Grid::describe_endless_wait(int rank, CodeAddress place, std::uintptr_t address) const {
  const std::string who = thread_name(rank, position());
  const Region* region = card().memory.find(address);
  if (region != nullptr && region->is_host_accessible()) {
    return {"needs_gpu", place,
            "waiting for the host: the emulator runs a kernel to its end before the host goes on, and " + who +
                " polls memory that no thread of the kernel sets"};
  }
  if (unstarted_.empty() || region == nullptr || region->space == Space::shared) {
    return {"divergent_barrier", place, who + " waits here for a value that no thread is left to write"};
  }
  return {
      "needs_gpu", place,
      fmt::format("waiting for a later block: the emulator holds {} threads at once, and {} polls memory that none "
                  "of them sets\nCUDA does not promise that blocks run together either, outside a cooperative launch",
                  with_commas(kMostWaitingThreads), who)};
}

bool Grid::replay_block() {
  is_replaying_ = true;
  block_->start(position());
  const Block::Outcome outcome = block_->run();
  if (outcome == Block::Outcome::faulted) block_->take_fault();
  is_replaying_ = false;
  return outcome != Block::Outcome::finished;
}

void Grid::refuse(cudaError_t error, const std::string& reason) {
  card().fail(error, place_, fmt::format("{} was not launched: {}", kernel_.name, reason));
  block_->abandon({});
}

void Grid::publish() {
  Report& report = card().report;
  report.count(place_, "launches", 1);
  report.count(place_, "blocks", static_cast<double>(blocks_));
  report.count(place_, "threads", static_cast<double>(blocks_) * block_threads());
  report.raise("max_block_threads", block_threads());
  counter_.publish(sites_, report);
  publish_cooperation(*this, report);
  if (report.is_detailed) {
    const auto extents = [](dim3 size) { return std::array{size.x, size.y, size.z}; };
    report.add_launch({kernel_.name,
                       {},
                       extents(shape_.grid),
                       extents(shape_.block),
                       shape_.shared_bytes,
                       counter_.accesses,
                       counter_.max_thread_accesses},
                      place_);
  }
  for (const RegionUse& use : sites_.uses()) {
    use.region->is_written_by_card |=
        !use.footprint[Use::write].bytes.empty() || !use.footprint[Use::atomic].bytes.empty();
    if (use.region->is_all_written || use.region->released) continue;
    use.region->written.add(use.footprint[Use::write].bytes);
    use.region->written.add(use.footprint[Use::atomic].bytes);
  }
}

Footprint Grid::take_footprint() {
  for (const Site& site : sites_.all()) {
    if (site.reach.high > 0) site.use->footprint[site.kind_of_use()].reaches.push_back(site.reach);
  }
  Footprint footprint;
  for (RegionUse& use : sites_.uses()) {
    if (use.region->space != Space::shared && !use.region->is_on_heap && !trial_.is_on()) {
      footprint.push_back(std::move(use.footprint));
    }
  }
  return footprint;
}

std::string Grid::thread_name(int rank) const { return "thread " + index_name(rank, shape_.block); }

std::string Grid::thread_name(int rank, std::uint64_t block_position) const {
  return thread_name(rank) + " of block " + index_name(block_position, shape_.grid);
}

}  // namespace apod::emulator
