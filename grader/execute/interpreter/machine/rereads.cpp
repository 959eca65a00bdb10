#include "grader/execute/interpreter/machine/rereads.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace apod::interpreter {

void Rereads::note(const Reader& reader, std::uintptr_t line, unsigned sectors, double array_bytes) {
  constexpr int kThinningBits = 4;
  constexpr double kBytesOfVisit = 32 << kThinningBits;
  if (line * 0x9e3779b97f4a7c15 >> (64 - kThinningBits) != 0) return;
  if (reader.rank != rank_) seen_before_block_ = static_cast<double>(visits_.size());
  rank_ = reader.rank;
  for (; sectors != 0; sectors &= sectors - 1) {
    const auto [place, is_new] = visits_.try_emplace(4 * line + std::countr_zero(sectors), Visit{rank_});
    Visit& last = place->second;
    fetches_ += 1;
    const bool is_at_other_time =
        array_bytes > reader.least_array && std::abs(reader.fetched - last.fetched) > reader.long_ago;
    const bool is_far_in_grid = std::max(last.first_rank, rank_) - std::min(last.first_rank, rank_) > reader.near;
    if (!is_new && last.rank == rank_) {
      if (is_at_other_time) returns_ += 1;
    } else {
      meetings_by_chance_ += seen_before_block_ * kBytesOfVisit / array_bytes;
      if (!is_new && (is_at_other_time || is_far_in_grid)) meetings_ += 1;
    }
    last = {last.first_rank, rank_, reader.fetched};
  }
}

double Rereads::spread() const { return std::min(1.0, meetings_ / std::max(meetings_by_chance_, 1.0)); }

}  // namespace apod::interpreter
