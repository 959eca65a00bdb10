// The calls that g++ puts before every load and store under -fsanitize=thread, and before a faulty one under
// -fsanitize=alignment,object-size,return.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "grader/emulator/device/grid.hpp"
#include "grader/emulator/runtime/host_access.hpp"

namespace apod::emulator {

extern "C" {

#define APOD_ACCESS_HOOK(name, access, size) \
  void __tsan_##name##size(void* address) { check_access(Access::access, address, size, APOD_CALLER()); }
#define APOD_ACCESS_HOOKS(size)                        \
  APOD_ACCESS_HOOK(read, load, size)                   \
  APOD_ACCESS_HOOK(write, store, size)                 \
  APOD_ACCESS_HOOK(volatile_read, volatile_load, size) \
  APOD_ACCESS_HOOK(volatile_write, volatile_store, size)
APOD_ACCESS_HOOKS(1)
APOD_ACCESS_HOOKS(2)
APOD_ACCESS_HOOKS(4)
APOD_ACCESS_HOOKS(8)
APOD_ACCESS_HOOKS(16)

void __tsan_read_range(void* address, std::size_t size) { check_range(Access::load, address, size, APOD_CALLER()); }
void __tsan_write_range(void* address, std::size_t size) { check_range(Access::store, address, size, APOD_CALLER()); }
void __tsan_vptr_update(void** address, void*) {
  check_access(Access::store, static_cast<void*>(address), sizeof(void*), APOD_CALLER());
}
void __tsan_init() {}

// Host code's std::atomic, std::shared_ptr and guards of static variables. The memory orders are all met by the
// strictest. NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define APOD_HOST_UPDATE(bits, T, name, builtin)             \
  T __tsan_atomic##bits##_##name(T* address, T value, int) { \
    note_host_signal();                                      \
    return builtin(address, value, __ATOMIC_SEQ_CST);        \
  }
#define APOD_HOST_SWAP(bits, T, strength)                                                                    \
  bool __tsan_atomic##bits##_compare_exchange_##strength(T* address, T* expected, T value, int, int) {       \
    note_host_signal();                                                                                      \
    note_host_swap(address);                                                                                 \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
  }
#define APOD_HOST_ATOMICS(bits, T)                                                                           \
  T __tsan_atomic##bits##_load(const T* address, int) { return __atomic_load_n(address, __ATOMIC_SEQ_CST); } \
  void __tsan_atomic##bits##_store(T* address, T value, int) {                                               \
    note_host_signal();                                                                                      \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                          \
  APOD_HOST_UPDATE(bits, T, exchange, __atomic_exchange_n)                                                   \
  APOD_HOST_UPDATE(bits, T, fetch_add, __atomic_fetch_add)                                                   \
  APOD_HOST_UPDATE(bits, T, fetch_sub, __atomic_fetch_sub)                                                   \
  APOD_HOST_UPDATE(bits, T, fetch_and, __atomic_fetch_and)                                                   \
  APOD_HOST_UPDATE(bits, T, fetch_or, __atomic_fetch_or)                                                     \
  APOD_HOST_UPDATE(bits, T, fetch_xor, __atomic_fetch_xor)                                                   \
  APOD_HOST_SWAP(bits, T, strong)                                                                            \
  APOD_HOST_SWAP(bits, T, weak)
// NOLINTEND(bugprone-macro-parentheses)
APOD_HOST_ATOMICS(8, std::uint8_t)
APOD_HOST_ATOMICS(16, std::uint16_t)
APOD_HOST_ATOMICS(32, std::uint32_t)
APOD_HOST_ATOMICS(64, std::uint64_t)
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}

/// What the compiler says of a pointer that is not aligned for its type, or that has left its variable.
struct TypeMismatch {
  const char* file;
  std::uint32_t line;
  std::uint32_t column;
  const void* type;
  std::uint8_t log_alignment;
  std::uint8_t use;  // 0 a load, 1 a store, then references and members
};

void __ubsan_handle_type_mismatch_v1(const TypeMismatch* mismatch, void* address) {
  const Access access = mismatch->use == 1 ? Access::store : Access::load;
  const std::size_t alignment = std::size_t{1} << mismatch->log_alignment;
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  constexpr std::size_t kWidestAccess = 16;  // a card asks no more of a type that is aligned further
  if (at % alignment != 0) return check_alignment(access, address, std::min(alignment, kWidestAccess), APOD_CALLER());
  // Any other memory has a region, and the access itself will say more.
  if (running_grid == nullptr || card().memory.is_in_arena(at) || card().memory.find(at) != nullptr) return;
  running_grid->block().abandon({"out_of_bounds", APOD_CALLER(),
                                 running_grid->running_thread_name() + " " + verb_for(access) +
                                     " outside an array of its own\nis the array as long as the largest index needs?"});
}

[[noreturn]] void __ubsan_handle_missing_return(void*) {
  if (running_grid == nullptr) {
    std::fputs("a function reached its end without returning a value\n", stderr);
    std::abort();
  }
  running_grid->block().abandon(
      {"cuda_error", APOD_CALLER(),
       running_grid->running_thread_name() + " reaches the end of this function without returning a value"});
}

}  // extern "C"

}  // namespace apod::emulator
