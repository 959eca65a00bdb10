// Allocations, copies and fills.
#include <cstring>

#include "grader/execute/interpreter/runtime/api.hpp"

namespace apod::interpreter {
namespace {

const Allocation* allocation_at(const void* address) {
  const int index = recorder().memory().find(address);
  return index < 0 ? nullptr : &recorder().memory().allocations()[index];
}

bool is_on_device(const void* address) {
  return allocation_at(address) != nullptr && !allocation_at(address)->is_pinned;
}

// The lengths of what cudaHostRegister has pinned.
std::map<const void*, std::size_t, std::greater<>> locked_ranges;
std::map<const void*, Step::Memory> kinds_of_memory;

bool is_page_locked(const void* address) {
  const auto range = locked_ranges.lower_bound(address);
  return allocation_at(address) != nullptr ||
         (range != locked_ranges.end() && address < static_cast<const char*>(range->first) + range->second);
}

enum class Ending { kWaits, kReturnsAtOnce };

// A copy to memory that is not pinned makes the host wait, whichever call asks for it.
cudaError_t copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
                      std::size_t rows, cudaStream_t stream, Ending ending) {
  using enum Step::Kind;
  const Step::Kind kind = !is_on_device(from) ? kUpload : is_on_device(to) ? kDeviceCopy : kDownload;
  const bool is_pinned = is_page_locked(kind == kUpload ? from : to);
  return submit(stream, [=] {
    recorder().settle();
    for (std::size_t row = 0; row < rows; ++row) {
      std::memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
    }
    recorder().note({.kind = kind,
                     .memory = is_pinned ? Step::Memory::kPinned : Step::Memory::kPlain,
                     .bytes = static_cast<double>(width * rows)},
                    from, to);
    if (kind != kDeviceCopy && (ending == Ending::kWaits || (kind == kDownload && !is_pinned)))
      recorder().note({.kind = kWait});
  });
}

cudaError_t copy_now(void* to, const void* from, std::size_t bytes) {
  return copy_rows(to, 0, from, 0, bytes, 1, nullptr, Ending::kWaits);
}

cudaError_t copy_later(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  return copy_rows(to, 0, from, 0, bytes, 1, stream, Ending::kReturnsAtOnce);
}

std::byte* variable_at(const void* symbol) { return recorder().program().variable(registered[symbol]); }

void note_allocation(Step::Memory kind, std::size_t bytes) {
  recorder().note({.kind = Step::Kind::kAllocation, .memory = kind, .bytes = static_cast<double>(bytes)});
}

cudaError_t allocate(void** memory, std::size_t bytes, Step::Memory kind) {
  using enum Step::Memory;
  serve([&] {
    *memory = kind == kPlain ? recorder().allocate(bytes)
                             : recorder().memory().allocate(bytes, kind == kPinned || kind == kManaged);
    if (*memory == nullptr) return;
    kinds_of_memory[*memory] = kind;
    if (kind == kPinned) std::memset(*memory, 0, bytes);  // or the host's code would be timed with its page faults
    if (kind == kPooled && pooled_bytes < bytes) note_allocation(kind, bytes);
    if (kind == kPooled && pooled_bytes >= bytes) pooled_bytes -= bytes;
  });
  return *memory == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t release(void* memory) {
  if (!kinds_of_memory.contains(memory)) return cudaSuccess;
  return serve([=] {
    recorder().settle();
    const Step::Memory kind = kinds_of_memory.extract(memory).mapped();
    const std::size_t bytes =
        kind == Step::Memory::kPlain ? recorder().release(memory) : recorder().memory().release(memory);
    if (kind == Step::Memory::kPooled) {
      pooled_bytes += bytes;
    } else {
      recorder().note({.kind = Step::Kind::kWait, .stream = kAllStreams});
      note_allocation(kind, bytes);
    }
  });
}

}  // namespace
}  // namespace apod::interpreter

using namespace apod::interpreter;

extern "C" {

cudaError_t cudaMalloc(void** memory, size_t bytes) { return allocate(memory, bytes, Step::Memory::kPlain); }
cudaError_t cudaMallocPitch(void** memory, size_t* pitch, size_t width, size_t rows) {
  constexpr size_t kAlignment = 512;
  *pitch = (width + kAlignment - 1) / kAlignment * kAlignment;
  return cudaMalloc(memory, *pitch * rows);
}
cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t) {
  return allocate(memory, bytes, Step::Memory::kPooled);
}
cudaError_t cudaMallocHost(void** memory, size_t bytes) { return allocate(memory, bytes, Step::Memory::kPinned); }
cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned) { return cudaMallocHost(memory, bytes); }
cudaError_t cudaMallocManaged(void** memory, size_t bytes, unsigned) {
  return allocate(memory, bytes, Step::Memory::kManaged);
}
cudaError_t cudaFree(void* memory) { return release(memory); }
cudaError_t cudaFreeAsync(void* memory, cudaStream_t) { return release(memory); }
cudaError_t cudaFreeHost(void* memory) { return release(memory); }

cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned) {
  locked_ranges[memory] = bytes;
  return cudaSuccess;
}
cudaError_t cudaHostUnregister(void* memory) {
  if (!locked_ranges.contains(memory)) return cudaSuccess;
  return serve([=] { note_allocation(Step::Memory::kRegistered, locked_ranges.extract(memory).mapped()); });
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) { return copy_now(to, from, bytes); }
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
  return copy_later(to, from, bytes, stream);
}
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                         cudaMemcpyKind) {
  return copy_rows(to, to_pitch, from, from_pitch, width, rows, nullptr, Ending::kWaits);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                              cudaMemcpyKind, cudaStream_t stream) {
  return copy_rows(to, to_pitch, from, from_pitch, width, rows, stream, Ending::kReturnsAtOnce);
}
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind) {
  return copy_now(variable_at(symbol) + offset, from, bytes);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind,
                                    cudaStream_t stream) {
  return copy_later(variable_at(symbol) + offset, from, bytes, stream);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind) {
  return copy_now(to, variable_at(symbol) + offset, bytes);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind,
                                      cudaStream_t stream) {
  return copy_later(to, variable_at(symbol) + offset, bytes, stream);
}
cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  *address = variable_at(symbol);
  return cudaSuccess;
}
cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  return submit(stream, [=] {
    recorder().settle();
    recorder().memory().fill(memory, value, bytes);
    recorder().note({.kind = Step::Kind::kFill, .bytes = static_cast<double>(bytes)}, nullptr, memory);
  });
}
cudaError_t cudaMemset(void* memory, int value, size_t bytes) { return cudaMemsetAsync(memory, value, bytes, nullptr); }

}  // extern "C"
