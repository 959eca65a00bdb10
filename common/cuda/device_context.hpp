/// @file
/// The Context of a real GPU, for the runner, the applications and the tests.
#pragma once

#include <apod/context.hpp>

#include "common/cuda/arena.hpp"
#include "common/cuda/resources.hpp"

namespace apod::cuda {

/// Its stream is ordered with the default stream, so plain cudaMemcpy sees its work. Scratch memory may be released as
/// soon as the work that uses it is queued, because whatever uses it next is queued behind.
class DeviceContext final : public Context {
 public:
  CUstream_st* stream() const override { return stream_.get(); }
  void sort_pairs(const std::uint32_t* keys, const int* values, std::uint32_t* sorted_keys, int* sorted_values,
                  int count, int key_bits) override;
  void sort_pairs(const std::uint64_t* keys, const int* values, std::uint64_t* sorted_keys, int* sorted_values,
                  int count, int key_bits) override;
  void exclusive_scan(const int* values, int* sums, int count) override;
  void release_scratch() override { scratch_.clear(); }
  void release_storage() { storage_.clear(); }
  void forget_peaks() { scratch_.forget_peak(), storage_.forget_peak(); }

  /// Waits for the stream. @throws Error if any of its work failed.
  void synchronize() const { check(cudaStreamSynchronize(stream()), "running kernels"); }

  const Arena& scratch_arena() const { return scratch_; }
  const Arena& storage_arena() const { return storage_; }

 private:
  void* scratch_bytes(std::size_t bytes) override { return scratch_.take(bytes); }
  void* storage_bytes(std::size_t bytes) override { return storage_.take(bytes); }

  Stream stream_ = make_stream();
  Arena scratch_;
  Arena storage_;
};

}  // namespace apod::cuda
