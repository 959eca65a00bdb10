/// @file
/// When each step of a call ends: the host asks for work, each stream does its own in order, and sometimes one waits
/// for another. All times are in microseconds.
#pragma once

#include <set>

#include "grader/execute/cards/card_model.hpp"
#include "grader/execute/interpreter/recording.hpp"

namespace apod::estimating {

/// What a step takes of the card and of the host.
struct Duration {
  double card = 0;
  double host = 0;
  double calls = 1;  ///< Of the driver.
  double share = 1;  ///< Of the card's time, in which other streams cannot use the same engine.
};

class Clocks {
 public:
  explicit Clocks(const CardModel& card) : card_(card) {}

  void advance(const interpreter::Step& step, Duration duration);
  double end() const;

 private:
  double ready(int stream);
  void finish(int stream, double time);
  double waking(const interpreter::Step& step);

  const CardModel& card_;
  double host_ = 0;
  double all_streams_ = 0;
  double blocking_streams_ = 0;
  std::map<int, double> streams_;
  std::map<int, double> events_;
  std::map<interpreter::Step::Kind, double> engines_;
  std::set<interpreter::Step::Kind> kinds_;
  std::set<int> kernels_;
};

}  // namespace apod::estimating
