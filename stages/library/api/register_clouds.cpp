#include "common/base/error.hpp"
#include "common/cuda/card.hpp"
#include "stages/library/registration/evidence/covariance.hpp"
#include "stages/library/registration/registration.hpp"
#if APOD_HAVE_TUNED
#include "stages/library/registration/tuned/gpu_icp.hpp"
#include "stages/library/registration/tuned/gpu_passes.hpp"
#endif

namespace apod {
namespace {

Cloud finite_points(CloudView view) {
  if (view.count > std::numeric_limits<int>::max()) throw InputError("a cloud may have at most 2,147,483,647 points");
  Cloud cloud;
  for (std::size_t i = 0; i < view.count; ++i)
    cloud.push_back({view.xyz[3 * i], view.xyz[3 * i + 1], view.xyz[3 * i + 2]});
  remove_rows(cloud, non_finite_rows(cloud));
  return cloud;
}

struct Machine {
  bool is_gpu = false;
  IcpFactory make_icp = make_cpu_icp;
  std::shared_ptr<const Passes> passes = cpu_passes();
};

Machine machine_for(Backend backend) {
  if (backend == Backend::kCpu) return {};
#if APOD_HAVE_TUNED
  if (find_card().card) {
    thread_local const Machine gpu{true, tuned::gpu_icp_factory(), tuned::gpu_passes()};  // it keeps its device memory
    return gpu;
  }
  if (backend == Backend::kGpu) throw MachineError(find_card().why_not);
#else
  if (backend == Backend::kGpu) throw MachineError("this apod was built without its GPU code");
#endif
  return {};
}

using Registrar = Registration (*)(const ScanPair&, const RegistrationOptions&, const IcpFactory&);

Registration register_by(Registrar registrar, CloudView source, CloudView target, const RegistrationOptions& options,
                         Backend backend) {
  const Machine machine = machine_for(backend);
  const ScanPair pair = check_and_prepare(finite_points(source), finite_points(target), options, machine.passes);
  Registration found = registrar(pair, options, machine.make_icp);
  found.on_gpu = machine.is_gpu;
  return found;
}

}  // namespace

Registration register_clouds(CloudView source, CloudView target, const RegistrationOptions& options, Backend backend) {
  return register_by(register_pair, source, target, options, backend);
}

Registration register_globally(CloudView source, CloudView target, const RegistrationOptions& options,
                               Backend backend) {
  return register_by(register_globally, source, target, options, backend);
}

PoseCovariance pose_covariance(CloudView source, CloudView target, const RigidTransform& T_target_source,
                               const RegistrationOptions& options) {
  RegistrationOptions checked = options;
  checked.initial = T_target_source;
  return covariance_of(check_and_prepare(finite_points(source), finite_points(target), checked), T_target_source);
}

}  // namespace apod
