#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/problem/problem.hpp"
#include "stages/01_naive_gpu/problems/polar/reference.hpp"

namespace apod {
namespace {

constexpr int kLargestBlock = 1024;

std::vector<float> drawn_ranges(Random& random, int count) {
  std::vector<float> ranges(count);
  for (float& range : ranges) range = static_cast<float>(random.uniform(0.5, 40));
  return ranges;
}

class PolarTrial final : public Trial {
 public:
  // A refused launch leaves x and y unwritten, so check() looks for that itself, after the status.
  PolarTrial(Random& random, int count, int threads)
      : threads_(threads),
        step_(static_cast<float>(random.uniform(3, 6) / std::max(count, 1))),
        ranges_(call_.input("ranges", drawn_ranges(random, count)).on_host()),
        x_(call_.output<float>("x", count).on_host().may_be_partial()),
        y_(call_.output<float>("y", count).on_host().may_be_partial()) {
    call_.number("threads", threads);
    call_.number("step", step_);
    vary(random);
  }

  Call& call() override { return call_; }
  std::string describe() const override {
    return fmt::format("{}, in blocks of {}", counted(count(), "beam"), with_commas(threads_));
  }
  Cost cost() const override { return {.bytes = 12.0 * count(), .operations = 6.0 * count()}; }

  Mismatch check(Sample& sample) const override {
    if (is_refused() && status_[0] == 0) {
      return fmt::format(
          "you returned cudaSuccess, but no card launches blocks of {} threads\n"
          "a launch has no status of its own: ask cudaGetLastError() after it, and keep the first error",
          with_commas(threads_));
    }
    if (!is_refused() && status_[0] != 0) {
      return fmt::format(
          "you returned error {} where nothing should fail\n"
          "print cudaGetErrorString(status) after each call to see which one does. A launch of no blocks is an error",
          status_[0]);
    }
    if (Mismatch wrong = is_refused() ? Mismatch() : check_points(sample)) return wrong;
    if (leaks_[0] == 0) return std::nullopt;
    return "device memory is still allocated when the function returns\ncall cudaFree on every way out, after an error "
           "too";
  }

  void vary(Random& random) override {
    first_angle_ = static_cast<float>(random.uniform(-3, -1));
    call_.number("first_angle", first_angle_);
  }

  void run_reference() override {
    reference::polar(ranges_.data(), count(), first_angle_, step_, x_.edit().data(), y_.edit().data());
    status_.edit()[0] = is_refused() ? 1 : 0;
    leaks_.edit()[0] = 0;
  }

 private:
  int count() const { return static_cast<int>(ranges_.size()); }
  bool is_refused() const { return threads_ > kLargestBlock; }

  // The angle's two roundings are of values below 6 and 5. The rest allows for __sinf, which is within 2^-21 or so.
  Mismatch check_points(Sample& sample) const {
    for (const std::int64_t i : sample.pick(count(), 100)) {
      const double angle = first_angle_ + static_cast<double>(i) * step_;
      const double x = ranges_[i] * std::cos(angle);
      const double y = ranges_[i] * std::sin(angle);
      const auto is_at = [&](double at_x, double at_y) {
        return std::hypot(x_[i] - at_x, y_[i] - at_y) <= 64 * kFloatRounding * ranges_[i];
      };
      if (is_at(x, y)) continue;
      const char* advice = std::isnan(x_[i]) || std::isnan(y_[i])
                               ? "it was never written: is every element computed and copied back? Sizes are in bytes"
                           : is_at(y, x) ? "x takes the cosine, and y the sine"
                                         : "is the angle first_angle + i * step, with i counted over the whole grid?";
      return fmt::format("beam {}: you gave ({:.7g}, {:.7g}); it should be ({:.7g}, {:.7g})\n{}", i, x_[i], y_[i], x, y,
                         advice);
    }
    return std::nullopt;
  }

  Call call_;
  int threads_;
  float first_angle_ = 0;
  float step_;
  Array<float> ranges_;
  Array<float> x_;
  Array<float> y_;
  Array<int> status_ = call_.output<int>("status", 1).on_host();
  Array<int> leaks_ = call_.output<int>("leaks", 1).on_host();
};

auto beams(int count, int threads) {
  return [=](Random& random) -> std::unique_ptr<Trial> { return std::make_unique<PolarTrial>(random, count, threads); };
}

const bool kPolarRegistered = register_problem({
    .name = "polar",
    .cases = {{"round", "basic", beams(1024, 256)},
              {"small_blocks", "basic", beams(512, 32)},
              {"no_beams", "sizes", beams(0, 256)},
              {"single", "sizes", beams(1, 256)},
              {"over_a_warp", "sizes", beams(33, 32)},
              {"prime", "sizes", beams(1031, 96)},
              {"past_65535", "sizes", beams(66001, 128)},
              {"millions", "sizes", beams(3000017, 32), true},
              {"block_too_large", "errors", beams(2000, 2048)},
              {"odd_block", "errors", beams(100, 7)}},
    .workloads = {{"beams_4m", 12.0 * (1 << 22),
                   [](Random& random, double scale) {
                     return beams(static_cast<int>((1 << 22) * scale), 256)(random);
                   }}},
});

}  // namespace
}  // namespace apod
