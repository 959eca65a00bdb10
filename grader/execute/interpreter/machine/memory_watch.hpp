/// @file
/// Follows the requests of a block through banks, sectors and a model of its SM's L1 cache.
#pragma once

#include <map>
#include <unordered_map>

#include "grader/execute/cards/card_model.hpp"
#include "grader/execute/interpreter/machine/device_memory.hpp"
#include "grader/execute/interpreter/machine/rereads.hpp"
#include "grader/execute/interpreter/machine/warp.hpp"

namespace apod::interpreter {

/// One access by a warp.
struct Request {
  enum class Use : std::uint8_t { kRead, kUncachedRead, kWrite, kAtomic, kMergedAtomic, kFloatAtomic };

  Space space;
  Use use;
  Mask mask;
  unsigned bytes;  ///< Of each lane.
  std::array<std::byte*, kLanes> places;
};

class MemoryWatch {
 public:
  struct SiteUse {
    Traffic traffic;
    Space space = Space::kGeneric;
    int allocation = -1;  ///< The last that it touched.
  };

  struct AllocationUse {
    double read_bytes = 0;  ///< From the L2 cache.
    double read_lines = 0;  ///< That those bytes lie in, counted for each request.
    Rereads rereads;
    double written_bytes = 0;
    double stored_bytes = 0;              ///< As the lanes asked.
    std::vector<const std::byte*> words;  ///< Some of those that were stored to.

    /// Whether most lines gave a request only one sector.
    bool is_scattered() const { return read_bytes < 1.5 * 32 * read_lines; }
  };

  /// Atomics that take turns.
  struct Queue {
    double nanoseconds = 0;
    int first_block = 0;
    bool is_shared = false;  ///< By several blocks.
  };

  /// The cache holds so many lines, for so many blocks at once.
  MemoryWatch(const CardModel& card, const DeviceMemory& memory, std::size_t site_count, double cache_lines,
              double side_by_side);

  /// A block starts with what the last one left in the cache, unless it is the first of another SM.
  void start_block(const Rereads::Reader& reader, bool is_cold);
  /// Each warp has had a turn. What they asked for has arrived.
  void end_round() { ++round_; }
  void empty_cache() { clock_ += static_cast<std::uint64_t>(cache_lines_) + 1; }

  void note(const Warp& warp, int site, const Request& request);

  int blocks() const { return blocks_; }
  std::vector<SiteUse> sites;
  std::map<int, AllocationUse> allocations;
  std::unordered_map<std::uintptr_t, Queue> atomic_queues;  ///< One for each slice, and for each sector of floats.

 private:
  struct CachedLine {
    std::uintptr_t line = 0;
    std::uint64_t last_use = 0;  // as clock_ then was
    std::uint32_t round = 0;     // in which `arriving` was asked for
    Mask waited = 0;             // a bit for each warp that has waited for it
    std::uint16_t first_block = 0;
    std::uint8_t sectors = 0;
    std::uint8_t arriving = 0;
  };

  unsigned look_up(const Warp& warp, std::uintptr_t line, unsigned sectors, bool is_fetched, Traffic& traffic);
  void note_global(const Warp& warp, const Request& request, SiteUse& site, Traffic& traffic);
  void note_local(const Warp& warp, const Request& request, Traffic& traffic);
  void enqueue(std::uintptr_t queue, double nanoseconds);
  void note_atomics(const Warp& warp, const Request& request, Traffic& traffic);

  const CardModel& card_;
  const DeviceMemory& memory_;
  double cache_lines_;
  double side_by_side_;
  std::vector<CachedLine> cache_;
  std::uint64_t clock_ = 0;  // it counts the lines that were fetched, or used again after a while
  std::uint32_t round_ = 0;
  int blocks_ = 0;
  Rereads::Reader reader_;
};

}  // namespace apod::interpreter
