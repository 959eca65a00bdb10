#include "grader/emulator/runtime/work.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <utility>

#include "grader/emulator/device/grid.hpp"
#include "grader/emulator/runtime/graphs/capture.hpp"
#include "grader/emulator/runtime/host_access.hpp"
#include "grader/emulator/runtime/launch.hpp"
#include "grader/emulator/runtime/overlap.hpp"
#include "grader/emulator/runtime/streams.hpp"
#include "grader/emulator/runtime/transfers.hpp"

namespace apod::emulator {
namespace {

// What the running kernel has asked for. CUDA lets all of it wait until the kernel has ended.
struct Children {
  std::vector<Work> plain;
  std::vector<Work> tails;
};

void perform_alone(const Work& work, Position& position) {
  if (work.lent) return work.lent(position);
  switch (work.parameters.type) {
    case cudaGraphNodeTypeKernel:
      run_kernel(work, position);
      return overlap().note_kernel(position);
    case cudaGraphNodeTypeMemcpy:
      return run_copy(work, position);
    case cudaGraphNodeTypeMemset:
      return run_fill(work, position);
    case cudaGraphNodeTypeHost:
      return run_host_function(work, position);
    default:
      return;
  }
}

}  // namespace

void perform(const Work& work, Position& position) {
  perform_alone(work, position);
  // A kernel's descendants all end before its next sibling begins, and its tail launches come last among them.
  for (std::deque<Work> waiting;; waiting.pop_front()) {
    const Children children = std::exchange(lasting<Children>(), {});
    waiting.insert(waiting.begin(), children.tails.begin(), children.tails.end());
    waiting.insert(waiting.begin(), children.plain.begin(), children.plain.end());
    if (waiting.empty()) return;
    perform_alone(waiting.front(), position);
  }
}

void submit(cudaStream_t stream, Work work) {
  if (running_grid != nullptr) {
    Children& children = lasting<Children>();
    if (!running_grid->is_replaying())
      (stream == cudaStreamTailLaunch ? children.tails : children.plain).push_back(std::move(work));
    return;
  }
  Stream& chosen = stream_of(stream);
  if (chosen.capture) return capture_work(chosen, std::move(work));
  in_order(chosen, [&](Position& position) { perform(work, position); });
}

}  // namespace apod::emulator
