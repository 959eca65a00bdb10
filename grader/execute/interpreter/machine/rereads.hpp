/// @file
/// Whether one launch comes back to the bytes of a large array so late that the L2 cache may have lost them. The
/// sample cannot see a sector's nearest other use, so this counts only what it does see: a block that returns to its
/// own sectors, and blocks far apart in time that meet as often as if their reads were spread over the whole array.
#pragma once

#include <cstdint>
#include <unordered_map>

namespace apod::interpreter {

class Rereads {
 public:
  /// A block, as it reads.
  struct Reader {
    std::uint64_t rank = 0;
    double fetched = 0;      ///< Its bytes from the L2 cache so far, of all arrays.
    double long_ago = 0;     ///< So many of them fill the L2 cache, since the other blocks of its wave fetch too.
    double least_array = 0;  ///< Of a smaller one, a wave's part stays in the cache while the wave lasts.
    std::uint64_t near = 0;  ///< Blocks whose ranks differ by no more run at about the same time.
  };

  /// The L1 cache has missed those sectors, a bit for each, of a line of an array of so many bytes.
  void note(const Reader& reader, std::uintptr_t line, unsigned sectors, double array_bytes);

  /// The share of the fetches that the same block had made long before.
  double returning() const { return fetches_ > 0 ? returns_ / fetches_ : 0; }
  /// From 0 if blocks that are far apart never meet, to 1 if each part of the grid reads all of the array.
  double spread() const;

 private:
  struct Visit {
    std::uint64_t first_rank = 0;
    std::uint64_t rank = 0;
    double fetched = 0;
  };

  std::unordered_map<std::uintptr_t, Visit> visits_;  // of a sample of the sectors
  std::uint64_t rank_ = 0;
  double seen_before_block_ = 0;
  double fetches_ = 0;
  double returns_ = 0;
  double meetings_ = 0;
  double meetings_by_chance_ = 0;
};

}  // namespace apod::interpreter
