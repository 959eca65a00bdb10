/// @file
/// How long a whole call takes on `bench`'s clock, from what each of its steps takes.
#pragma once

#include "grader/measure/estimate/model/launch_time.hpp"

namespace apod::estimating {

/// All launches of one kernel.
struct KernelTime {
  double milliseconds = 0;
  double launches = 0;
  const interpreter::Step* longest = nullptr;
  LaunchTime all;  ///< Added up over the launches.
  std::map<Place, Demand> lines;
};

/// All steps of one kind.
struct StepsTime {
  double count = 0;
  double milliseconds = 0;  ///< On the card, or for allocations and host code, on the host.
};

struct CallTime {
  double milliseconds = 0;
  std::vector<KernelTime> kernels;  ///< As in the recording.
  std::map<interpreter::Step::Kind, StepsTime> kinds;
};

/// The result points into the recording. @throws MachineError if the machine code lacks one of its kernels.
CallTime time_call(const interpreter::Recording& recording, const MachineCode& code, const CardModel& card);

/// Of all inputs to the card and all outputs back.
double transfer_milliseconds(double bytes, const CardModel& card);

}  // namespace apod::estimating
