#include "grader/emulator/runtime/streams.hpp"

#include "grader/emulator/runtime/graphs/capture.hpp"
#include "grader/emulator/runtime/hazards.hpp"
#include "grader/emulator/runtime/overlap.hpp"

namespace apod::emulator {
namespace {

struct DefaultStreams {
  Stream legacy;
  Clock blocking;  // what the blocking streams were given since the legacy one was last used
  bool is_per_thread = false;
};

}  // namespace

bool use_per_thread_default_stream() { return lasting<DefaultStreams>().is_per_thread = true; }

Stream& stream_of(cudaStream_t stream) {
  check_kernel_error();
  DefaultStreams& defaults = lasting<DefaultStreams>();
  if (stream == cudaStreamPerThread || (stream == nullptr && defaults.is_per_thread)) {
    thread_local const cudaStream_t own = streams().add();
    return streams().at(own);
  }
  return stream == nullptr || stream == cudaStreamLegacy ? defaults.legacy : streams().at(stream);
}

bool is_legacy(const Stream& stream) { return &stream == &lasting<DefaultStreams>().legacy; }

void in_order(Stream& stream, const std::function<void(Position&)>& act) {
  DefaultStreams& defaults = lasting<DefaultStreams>();
  const bool is_blocking = !is_legacy(stream) && (stream.flags & cudaStreamNonBlocking) == 0;
  if (is_legacy(stream)) {
    forbid_legacy_stream_in_capture();
    stream.position.clock.join(std::exchange(defaults.blocking, {}));
  } else if (is_blocking) {
    stream.position.clock.join(defaults.legacy.position.clock);
  }
  act(stream.position);
  if (is_blocking) defaults.blocking.join(stream.position.clock);
}

void wait_for(const Clock& clock) {
  hazards().retire(clock);
  overlap().retire(clock);
  check_kernel_error(true);
}

void wait_for(Stream& stream) {
  forbid_wait_in_capture(stream);
  in_order(stream, [](Position& position) {
    wait_for(position.clock);
    position.clock = {};
  });
}

void wait_for_device() {
  hazards().retire_all();
  overlap() = {};
  lasting<DefaultStreams>().blocking = {};
  check_kernel_error(true);
}

}  // namespace apod::emulator
