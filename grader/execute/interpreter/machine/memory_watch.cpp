#include "grader/execute/interpreter/machine/memory_watch.hpp"

#include <algorithm>

namespace apod::interpreter {
namespace {

constexpr unsigned kBanks = 32;
constexpr unsigned kWordBytes = 4;
constexpr unsigned kSectorBytes = 32;
constexpr unsigned kLineBytes = 128;
constexpr int kCacheBits = 14;
constexpr std::size_t kMostWordsKept = 1 << 16;

std::uintptr_t address_of(const Request& request, int lane) {
  return reinterpret_cast<std::uintptr_t>(request.places[lane]);
}

// The distinct values that a request's addresses give when divided by a unit, and how many lanes give each.
struct Distinct {
  std::array<std::uintptr_t, kLanes> values;
  std::array<int, kLanes> lanes{};
  int count = 0;

  Distinct(const Request& request, Mask mask, unsigned unit) {
    const int shift = std::countr_zero(unit);
    std::uintptr_t highest = 0;
    for_lanes(mask, [&](int lane) {
      const std::uintptr_t value = address_of(request, lane) >> shift;
      int i = value > highest ? -1 : count - 1;
      while (i >= 0 && values[i] != value) --i;
      if (i < 0) values[i = count++] = value, lanes[i] = 0;
      ++lanes[i];
      highest = std::max(highest, value);
    });
  }

  int most_lanes() const { return *std::max_element(lanes.begin(), lanes.begin() + count); }
};

// A pass serves one word from each bank, to any number of lanes, and hands a lane at most 8 bytes.
double bank_passes(const Request& request, bool serves_each_lane) {
  const unsigned unit = std::max(request.bytes, kWordBytes);
  const Distinct elements(request, request.mask, unit);
  const unsigned groups = kBanks * kWordBytes / unit;
  std::array<int, kBanks> queued{};
  int most = static_cast<int>(unit / 8);
  for (int i = 0; i < elements.count; ++i) {
    most = std::max(most, queued[elements.values[i] & (groups - 1)] += serves_each_lane ? elements.lanes[i] : 1);
  }
  return most;
}

bool is_atomic(const Request& request) { return request.use >= Request::Use::kAtomic; }

}  // namespace

MemoryWatch::MemoryWatch(const CardModel& card, const DeviceMemory& memory, std::size_t site_count, double cache_lines,
                         double side_by_side)
    : sites(site_count),
      card_(card),
      memory_(memory),
      cache_lines_(cache_lines),
      side_by_side_(side_by_side),
      cache_(1 << kCacheBits) {}

void MemoryWatch::start_block(const Rereads::Reader& reader, bool is_cold) {
  reader_ = reader;
  ++blocks_;
  end_round();
  if (is_cold) empty_cache();
}

// A line stays until as many others have been fetched or renewed as the cache holds. Blocks are watched one after
// another, but on a card they all fetch at once. That shortens the stay of a block's own lines, and not of those that
// they all renew. Returns the sectors that it fetches.
unsigned MemoryWatch::look_up(const Warp& warp, std::uintptr_t line, unsigned sectors, bool is_fetched,
                              Traffic& traffic) {
  CachedLine& cached = cache_[line * 0x9e3779b97f4a7c15 >> (64 - kCacheBits)];
  const double age =
      (cached.first_block == blocks_ ? side_by_side_ : 1) * static_cast<double>(clock_ - cached.last_use);
  const bool is_gone = cached.line != line || age > cache_lines_;
  if (is_gone) cached = {.line = line, .first_block = static_cast<std::uint16_t>(blocks_)};
  if (is_gone || age > cache_lines_ / 4) cached.last_use = ++clock_;
  const unsigned missing = sectors & ~cached.sectors;
  cached.sectors |= sectors;
  if (!is_fetched) return 0;
  // Each warp that comes soon after a miss waits for it once. Warps leave a shortened loop's jump a few trips apart.
  const std::uint32_t rounds_under_way = warp.weight > 1 ? 4 : 1;
  if (round_ - cached.round >= rounds_under_way) cached.arriving = 0;
  const Mask own = Mask{1} << warp.number;
  if (missing != 0 || ((sectors & cached.arriving) != 0 && (cached.waited & own) == 0)) {
    traffic.l2_requests = 1;
    cached.waited = missing != 0 ? own : cached.waited | own;
  }
  if (missing == 0) return 0;
  cached.arriving |= missing;
  cached.round = round_;
  traffic.l2_sectors += std::popcount(missing);
  traffic.l2_lines += 1;
  return missing;
}

void MemoryWatch::enqueue(std::uintptr_t queue, double nanoseconds) {
  Queue& joined = atomic_queues.try_emplace(queue, Queue{0, blocks_}).first->second;
  joined.nanoseconds += nanoseconds;
  joined.is_shared = joined.is_shared || joined.first_block != blocks_;
}

// The L2 cache does a sector's atomics together, but for those on one address.
void MemoryWatch::note_atomics(const Warp& warp, const Request& request, Traffic& traffic) {
  const Distinct sectors(request, request.mask, kSectorBytes);
  const Distinct addresses(request, request.mask, request.bytes);
  const bool is_merged = request.use == Request::Use::kMergedAtomic && addresses.count == 1;
  traffic.collisions = is_merged ? 1 : addresses.most_lanes();
  for (int i = 0; i < sectors.count; ++i) {
    int passes = 1;
    for (int j = 0; j < addresses.count && !is_merged; ++j) {
      if (addresses.values[j] * request.bytes / kSectorBytes == sectors.values[i])
        passes = std::max(passes, addresses.lanes[j]);
    }
    traffic.passes += passes;
    const double turns = passes * warp.weight;
    enqueue(sectors.values[i] * kSectorBytes / card_.slice_bytes,
            turns * (request.bytes > kWordBytes ? card_.wide_atomic_ns : card_.atomic_ns));
    if (request.use == Request::Use::kFloatAtomic) enqueue(~sectors.values[i], turns * card_.float_atomic_ns);
  }
}

void MemoryWatch::note_global(const Warp& warp, const Request& request, SiteUse& site, Traffic& traffic) {
  const Distinct lines(request, request.mask, kLineBytes);
  traffic.lines = lines.count;
  std::array<unsigned, kLanes> sectors{};
  int at = 0;
  for_lanes(request.mask, [&](int lane) {
    const std::uintptr_t address = address_of(request, lane);
    while (lines.values[at] != address / kLineBytes) at = at + 1 == lines.count ? 0 : at + 1;
    sectors[at] |= 1U << (address % kLineBytes / kSectorBytes);
  });
  for (int i = 0; i < lines.count; ++i) {
    traffic.sectors += std::popcount(sectors[i]);
    if (request.use == Request::Use::kRead) sectors[i] = look_up(warp, lines.values[i], sectors[i], true, traffic);
  }
  if (request.use != Request::Use::kRead) {
    traffic.l2_sectors = traffic.sectors;
    traffic.l2_lines = lines.count;
    traffic.l2_requests = 1;
  }
  if (is_atomic(request)) {
    note_atomics(warp, request, traffic);
  } else {
    traffic.passes = lines.count == 1 ? std::max(1U, request.bytes / 8) : bank_passes(request, false);
  }
  if (traffic.l2_sectors == 0) return;

  site.allocation = memory_.find(request.places[std::countr_zero(request.mask)]);
  if (site.allocation < 0) return;
  AllocationUse& use = allocations[site.allocation];
  const double bytes = traffic.l2_sectors * kSectorBytes * warp.weight;
  if (request.use != Request::Use::kWrite) {
    use.read_bytes += bytes;
    use.read_lines += traffic.l2_lines * warp.weight;
    reader_.fetched += bytes;
    const auto size = static_cast<double>(memory_.allocations()[site.allocation].bytes);
    for (int i = 0; i < lines.count; ++i) use.rereads.note(reader_, lines.values[i], sectors[i], size);
  }
  if (request.use >= Request::Use::kWrite) use.written_bytes += bytes;
  if (request.use != Request::Use::kWrite) return;
  use.stored_bytes += traffic.bytes * warp.weight;
  if (use.words.size() >= kMostWordsKept) return;
  for_lanes(request.mask, [&](int lane) {
    const std::byte* first = request.places[lane] - address_of(request, lane) % kWordBytes;
    for (unsigned byte = 0; byte < request.bytes; byte += kWordBytes) use.words.push_back(first + byte);
  });
}

// A card weaves the lanes' local memory together, so the same word of all lanes is one line. A store stays in the L1
// cache, but also goes on to the L2 cache.
void MemoryWatch::note_local(const Warp& warp, const Request& request, Traffic& traffic) {
  Request offsets = request;
  for_lanes(request.mask, [&](int lane) { offsets.places[lane] -= lane * warp.stack_bytes; });
  const Distinct words(offsets, request.mask, kWordBytes);
  const unsigned parts = std::max(1U, request.bytes / kWordBytes);
  traffic.passes = parts;
  traffic.lines = parts * words.count;
  for (int i = 0; i < words.count; ++i) {
    unsigned sectors = 0;
    for_lanes(request.mask, [&](int lane) {
      if (address_of(offsets, lane) / kWordBytes == words.values[i])
        sectors |= 1U << (lane * kWordBytes / kSectorBytes);
    });
    traffic.sectors += parts * std::popcount(sectors);
    for (unsigned part = 0; part < parts; ++part) {
      look_up(warp, ~(words.values[i] + part), sectors, request.use != Request::Use::kWrite, traffic);
    }
  }
  if (request.use != Request::Use::kWrite) return;
  traffic.l2_sectors = traffic.sectors;
  traffic.l2_lines = traffic.lines;
}

void MemoryWatch::note(const Warp& warp, int site, const Request& request) {
  Traffic traffic{.requests = 1, .bytes = static_cast<double>(request.bytes * std::popcount(request.mask))};
  if (request.space == Space::kGlobal) {
    note_global(warp, request, sites[site], traffic);
  } else if (request.space == Space::kLocal) {
    note_local(warp, request, traffic);
  } else if (request.space == Space::kConstant) {
    traffic.passes = Distinct(request, request.mask, request.bytes).count;
  } else if (is_atomic(request)) {
    const bool is_merged = request.use == Request::Use::kMergedAtomic;
    traffic.collisions = is_merged ? 1 : Distinct(request, request.mask, request.bytes).most_lanes();
    traffic.passes = bank_passes(request, !is_merged);
  } else {
    traffic.passes = bank_passes(request, false);
  }
  sites[site].space = request.space;
  sites[site].traffic.add(traffic, warp.weight);
}

}  // namespace apod::interpreter
