// A module's calls to the C and C++ libraries, which link_flags() sends here.
#include <fmt/core.h>
#include <semaphore.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "grader/emulator/device/grid.hpp"
#include "grader/emulator/device/heap.hpp"
#include "grader/emulator/runtime/host_access.hpp"
#include "grader/emulator/runtime/host_arrays.hpp"
#include "grader/emulator/runtime/launch.hpp"
#include "grader/emulator/runtime/session.hpp"

namespace apod::emulator {
namespace {

// Returns whether it was device memory.
bool free_if_on_device(void* memory, CodeAddress place) {
  if (!is_on_heap(memory) && !card().memory.is_in_arena(reinterpret_cast<std::uintptr_t>(memory)))
    return forget_host_block(memory), false;
  if (running_grid == nullptr) {
    card().report.add(
        {"device_pointer", place, "host code gives memory from CUDA to free or delete\nuse cudaFree, or cudaFreeHost"});
  } else if (is_on_heap(memory)) {
    free_on_heap(memory, place);
  }
  return true;
}

void* checked_copy(void* to, const void* from, std::size_t bytes, CodeAddress place) {
  check_range(Access::store, to, bytes, place);
  check_range(Access::load, from, bytes, place);
  return std::memmove(to, from, bytes);
}

}  // namespace

extern "C" {

void* __wrap_memcpy(void* to, const void* from, std::size_t bytes) {
  return checked_copy(to, from, bytes, APOD_CALLER());
}
void* __wrap_memmove(void* to, const void* from, std::size_t bytes) {
  return checked_copy(to, from, bytes, APOD_CALLER());
}

void* __wrap_memset(void* to, int value, std::size_t bytes) {
  check_range(Access::store, to, bytes, APOD_CALLER());
  return std::memset(to, value, bytes);
}

std::size_t __wrap_fread(void* to, std::size_t size, std::size_t count, std::FILE* file) {
  const std::size_t done = std::fread(to, size, count, file);
  check_range(Access::store, to, done * size, APOD_CALLER());
  return done;
}
std::size_t __wrap_fwrite(const void* from, std::size_t size, std::size_t count, std::FILE* file) {
  check_range(Access::load, from, count * size, APOD_CALLER());
  return std::fwrite(from, size, count, file);
}

int __wrap_sem_post(sem_t* semaphore) {
  note_host_signal();
  return sem_post(semaphore);
}

int __wrap_printf(const char* format, ...) {
  if (running_grid != nullptr && running_grid->is_replaying()) return 0;
  if (running_grid != nullptr) {
    running_grid->journal().note_output();
    note_kernel_output();
  }
  std::va_list arguments;
  va_start(arguments, format);
  const int written = std::vprintf(format, arguments);
  va_end(arguments);
  return written;
}

[[noreturn]] void __wrap___assert_fail(const char* condition, const char* file, unsigned line, const char*) {
  if (running_grid == nullptr) {
    fmt::print(stderr, "{}:{}: assert({}) failed\n", file, line, condition);
    std::abort();
  }
  if (is_whole_program() && !running_grid->is_replaying()) note_kernel_error(cudaErrorAssert);
  running_grid->block().abandon(
      {"cuda_error", APOD_CALLER(),
       fmt::format("assert({}) fails in {}", condition, running_grid->running_thread_name())});
}

void* __wrap_malloc(std::size_t bytes) {
  return running_grid ? allocate_on_heap(bytes, APOD_CALLER()) : note_host_block(std::malloc(bytes), bytes);
}
void* __wrap_calloc(std::size_t count, std::size_t size) {
  return note_host_block(std::calloc(count, size), count * size);
}
void* __wrap_realloc(void* memory, std::size_t bytes) {
  forget_host_block(memory);
  return note_host_block(std::realloc(memory, bytes), bytes);
}
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return note_host_block(std::aligned_alloc(alignment, bytes), bytes);
}
int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) {
  const int error = posix_memalign(memory, alignment, bytes);
  if (error == 0) note_host_block(*memory, bytes);
  return error;
}
void __wrap_free(void* memory) {
  if (!free_if_on_device(memory, APOD_CALLER())) std::free(memory);
}

// new, new[], and delete and delete[] with and without a size, by their mangled names.
void* __wrap__Znwm(std::size_t bytes) {
  return running_grid ? allocate_on_heap(bytes, APOD_CALLER()) : note_host_block(::operator new(bytes), bytes);
}
void* __wrap__Znam(std::size_t bytes) {
  return running_grid ? allocate_on_heap(bytes, APOD_CALLER()) : note_host_block(::operator new[](bytes), bytes);
}
void __wrap__ZdlPv(void* memory) {
  if (!free_if_on_device(memory, APOD_CALLER())) ::operator delete(memory);
}
void __wrap__ZdlPvm(void* memory, std::size_t) {
  if (!free_if_on_device(memory, APOD_CALLER())) ::operator delete(memory);
}
void __wrap__ZdaPv(void* memory) {
  if (!free_if_on_device(memory, APOD_CALLER())) ::operator delete[](memory);
}
void __wrap__ZdaPvm(void* memory, std::size_t) {
  if (!free_if_on_device(memory, APOD_CALLER())) ::operator delete[](memory);
}

}  // extern "C"

}  // namespace apod::emulator
