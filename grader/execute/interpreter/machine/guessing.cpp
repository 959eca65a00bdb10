#include "grader/execute/interpreter/machine/guessing.hpp"

#include <algorithm>
#include <array>

namespace apod::interpreter {

void fill_gaps(const Allocation& allocation, const std::vector<const std::byte*>& written) {
  constexpr std::size_t kPeriod = 24;  // words, which most structs' sizes divide
  constexpr std::size_t kMostWords = 1 << 27;
  auto* words = reinterpret_cast<std::uint32_t*>(allocation.start);
  const std::size_t count = std::min(allocation.bytes / sizeof *words, kMostWords);
  std::array<std::vector<std::uint32_t>, kPeriod> pools;
  for (const std::byte* place : written) {
    const std::size_t i = (place - allocation.start) / sizeof *words;
    if (i < count) pools[i % kPeriod].push_back(words[i]);
  }
  const auto fullest = std::ranges::max_element(pools, {}, &std::vector<std::uint32_t>::size);
  if (fullest->empty()) return;
  for (std::vector<std::uint32_t>& pool : pools) {
    if (pool.empty()) pool = *fullest;
  }
  std::array<std::size_t, kPeriod> next{};
  auto cleared = allocation.cleared.begin();
  for (std::size_t i = 0; i < count; ++i) {
    while (cleared != allocation.cleared.end() && cleared->second <= i * sizeof *words) ++cleared;
    if (cleared != allocation.cleared.end() && cleared->first <= i * sizeof *words) continue;
    std::size_t& at = next[i % kPeriod];
    if (words[i] == 0) words[i] = pools[i % kPeriod][at];
    if (++at == pools[i % kPeriod].size()) at = 0;
  }
}

}  // namespace apod::interpreter
