#include "grader/measure/estimate/model/clocks.hpp"

#include <algorithm>

namespace apod::estimating {
namespace {

using interpreter::kDefaultStream;
using interpreter::Step;

// Each way over the bus has an engine, and one thread runs all callbacks. All else is done by the SMs.
Step::Kind engine_of(Step::Kind kind) {
  using enum Step::Kind;
  return kind == kUpload || kind == kDownload || kind == kCallback ? kind : kLaunch;
}

// The driver stages what is not pinned, in pieces, so the host is held until nearly all has gone.
bool holds_host(const Step& step) {
  constexpr double kStagedAtOnce = 64 << 10;  // as the programming guide says
  return step.kind == Step::Kind::kUpload && step.memory == Step::Memory::kPlain && step.bytes > kStagedAtOnce;
}

}  // namespace

double Clocks::ready(int stream) {
  if (stream == interpreter::kAllStreams) return all_streams_;
  if (stream == kDefaultStream) return blocking_streams_;
  return std::max(streams_[stream], stream > kDefaultStream ? streams_[kDefaultStream] : 0);
}

void Clocks::finish(int stream, double time) {
  streams_[stream] = time;
  all_streams_ = std::max(all_streams_, time);
  if (stream >= kDefaultStream) blocking_streams_ = std::max(blocking_streams_, time);
}

double Clocks::waking(const Step& step) {
  if (step.kind == Step::Kind::kLaunch) return kernels_.insert(step.kernel).second ? card_.waking_us : 0;
  return kinds_.insert(step.kind).second ? card_.waking_call_us : 0;
}

void Clocks::advance(const Step& step, Duration duration) {
  if (step.kind == Step::Kind::kWait) {
    host_ = std::max(host_, (step.event != 0 ? events_[step.event] : ready(step.stream)) + card_.wait_us);
  } else if (step.kind == Step::Kind::kRecord) {
    events_[step.event] = std::max(host_, ready(step.stream));
  } else if (step.kind == Step::Kind::kAwait) {
    finish(step.stream, std::max(ready(step.stream), events_[step.event]));
  }
  if (step.in_graph) duration.calls = 0;
  host_ += duration.host + (duration.calls > 0 ? waking(step) : 0);
  const double first_asked = host_ + card_.call_us * std::min(duration.calls, 1.0);
  host_ += card_.call_us * duration.calls;
  if (duration.card == 0) return;

  const double delay = std::max(0.0, card_.launch_us - card_.call_us - card_.queued_us);
  double& engine = engines_[engine_of(step.kind)];
  const double start = std::max({first_asked + delay, ready(step.stream), engine});
  const double end = std::max(start + duration.card, host_ + delay + card_.queued_us);
  engine = start + duration.share * duration.card;
  finish(step.stream, end);
  if (holds_host(step)) host_ = end;
}

double Clocks::end() const { return std::max(all_streams_, host_ + card_.queued_us); }

}  // namespace apod::estimating
