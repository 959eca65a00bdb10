#include "grader/execute/interpreter/machine/device_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace apod::interpreter {
namespace {

constexpr std::size_t kReservedBytes = std::size_t{256} << 30;

}  // namespace

DeviceMemory::DeviceMemory() {
  void* reserved = mmap(nullptr, kReservedBytes + kSlack, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED) throw std::runtime_error("cannot reserve addresses for the card's memory");
  start_ = static_cast<std::byte*>(reserved);
}

std::byte* DeviceMemory::allocate(std::size_t bytes, bool is_pinned) {
  if (bytes > kReservedBytes - used_) return nullptr;
  allocations_.push_back({start_ + used_, bytes, is_pinned});
  used_ = std::min(kReservedBytes, used_ + (bytes / kSlack + 1) * kSlack);
  return allocations_.back().start;
}

void DeviceMemory::fill(void* start, int value, std::size_t bytes) {
  std::memset(start, value, bytes);
  const int index = find(start);
  if (index < 0 || 2 * bytes > allocations_[index].bytes) return;
  const std::size_t first = static_cast<std::byte*>(start) - allocations_[index].start;
  std::size_t& end = allocations_[index].cleared[first];
  end = std::max(end, first + bytes);
}

std::size_t DeviceMemory::release(const void* start) {
  const int index = find(start);
  if (index < 0) return 0;
  const Allocation& freed = allocations_[index];
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t first = (freed.start - start_ + page - 1) / page * page;
  const std::size_t end = (freed.start - start_ + freed.bytes) / page * page;
  if (first < end) madvise(start_ + first, end - first, MADV_DONTNEED);
  return freed.bytes;
}

int DeviceMemory::find(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = std::ranges::upper_bound(allocations_, byte, std::less<const std::byte*>{}, &Allocation::start);
  if (after == allocations_.begin() || byte >= after[-1].start + after[-1].bytes) return -1;
  return static_cast<int>(after - allocations_.begin()) - 1;
}

}  // namespace apod::interpreter
