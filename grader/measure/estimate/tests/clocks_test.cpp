#include "grader/measure/estimate/model/clocks.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace apod::estimating {
namespace {

using interpreter::Step;

// Each step takes the card 1,000 microseconds. Returns how many of those pass.
double turns_of(const std::vector<Step>& steps, double share = 1) {
  const CardModel card = require_card_model("H200");
  Clocks clocks(card);
  for (const Step& step : steps) {
    const bool is_work = step.kind <= Step::Kind::kDownload;
    clocks.advance(step, {.card = is_work ? 1000.0 : 0.0, .share = step.kind == Step::Kind::kLaunch ? share : 1});
  }
  return std::round(clocks.end() / 1000);
}

Step kernel_on(int stream) { return {.stream = stream}; }
Step upload_on(int stream, Step::Memory memory = Step::Memory::kPinned) {
  return {.kind = Step::Kind::kUpload, .memory = memory, .stream = stream, .bytes = 1e6};
}

TEST(Clocks, LetStreamsShareWhatEachLeavesIdle) {
  EXPECT_EQ(turns_of({kernel_on(3), kernel_on(4)}), 2);
  EXPECT_EQ(turns_of({kernel_on(3), kernel_on(4)}, 0.1), 1);
  EXPECT_EQ(turns_of({kernel_on(3), kernel_on(3)}, 0.1), 2);
  EXPECT_EQ(turns_of({upload_on(3), kernel_on(4)}), 1);
  EXPECT_EQ(turns_of({upload_on(3), upload_on(4)}), 2);
  EXPECT_EQ(turns_of({upload_on(3, Step::Memory::kPlain), kernel_on(4)}), 2);
}

TEST(Clocks, OrderStreamsByTheDefaultOneByEventsAndByWaits) {
  using enum Step::Kind;
  EXPECT_EQ(turns_of({upload_on(3), kernel_on(0)}), 2);
  EXPECT_EQ(turns_of({upload_on(0), kernel_on(3)}), 2);
  EXPECT_EQ(turns_of({upload_on(-3), kernel_on(0)}), 1);
  const Step record{.kind = kRecord, .stream = 3, .event = 9};
  EXPECT_EQ(turns_of({upload_on(3), record, {.kind = kAwait, .stream = 4, .event = 9}, kernel_on(4)}), 2);
  EXPECT_EQ(turns_of({upload_on(3), record, upload_on(3), {.kind = kWait, .event = 9}, kernel_on(4)}), 2);
  EXPECT_EQ(turns_of({upload_on(3), {.kind = kWait, .stream = 5}, kernel_on(4)}), 1);
  EXPECT_EQ(turns_of({upload_on(-3), {.kind = kWait, .stream = interpreter::kAllStreams}, kernel_on(4)}), 2);
}

}  // namespace
}  // namespace apod::estimating
