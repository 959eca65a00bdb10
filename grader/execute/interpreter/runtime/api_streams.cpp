// Streams, events and waits.
#include "grader/execute/interpreter/runtime/api.hpp"

namespace apod::interpreter {
namespace {

template <class Handle>
cudaError_t make_handle(Handle* handle, int sign = 1) {
  static std::intptr_t last = number_of(cudaStreamPerThread);
  *handle = reinterpret_cast<Handle>(sign * ++last);  // NOLINT(performance-no-int-to-ptr): it is never followed
  return cudaSuccess;
}

cudaError_t wait_for(cudaStream_t stream, const Step& wait) {
  return submit(stream, [=] {
    if (std::ranges::any_of(recorder().memory().allocations(), &Allocation::is_pinned)) recorder().settle();
    pooled_bytes = 0;
    recorder().note(wait);
  });
}

}  // namespace
}  // namespace apod::interpreter

using namespace apod::interpreter;

extern "C" {

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return make_handle(stream, (flags & cudaStreamNonBlocking) != 0 ? -1 : 1);
}
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}
cudaError_t cudaStreamDestroy(cudaStream_t) {
  return serve([] { recorder().note({.kind = Step::Kind::kAllocation, .memory = Step::Memory::kStream}); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return make_handle(event); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return make_handle(event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return submit(stream, [=] { recorder().note({.kind = Step::Kind::kRecord, .event = number_of(event)}); });
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return submit(stream, [=] { recorder().note({.kind = Step::Kind::kAwait, .event = number_of(event)}); });
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return wait_for(nullptr, {.kind = Step::Kind::kWait, .stream = kAllStreams}); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return wait_for(stream, {.kind = Step::Kind::kWait}); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return wait_for(nullptr, {.kind = Step::Kind::kWait, .event = number_of(event)});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return submit(stream, [=] { recorder().call_back([=] { function(data); }); });
}

}  // extern "C"
