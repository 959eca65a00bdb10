/// @file
/// Whose code runs each step of `apod icp`.
#pragma once

#include <map>

#include "stages/apps/placement.hpp"
#include "stages/library/registration/registration.hpp"

namespace apod {

/// For the survey, the global search and the verdict, which are always the kit's: on the GPU if they may.
std::shared_ptr<const Passes> kit_passes(const Placement& placement);

/// Gives each step to the workspace's latest passing exercise, and records the choices in `placement`. Steps that have
/// none run beside them on the CPU. With no exercise at all, the kit's whole loop runs, on the GPU if it may.
///
/// If no method was asked for and the workspace can fit points but not yet planes, `pair` is set to point-to-point.
IcpFactory choose_icp(Placement& placement, ScanPair& pair, const RegistrationOptions& options);

/// choose_icp for many pairs. Those of one kind get the same steps, which are chosen, and recorded, once.
class IcpChooser {
 public:
  IcpChooser(Placement& placement, const RegistrationOptions& options) : placement_(placement), options_(options) {}

  const IcpFactory& operator()(ScanPair& pair);

 private:
  struct Choice {
    IcpFactory make_icp;
    bool lacks_planes = false;
  };

  Placement& placement_;
  const RegistrationOptions& options_;
  std::map<std::pair<bool, bool>, Choice> choices_;
};

}  // namespace apod
