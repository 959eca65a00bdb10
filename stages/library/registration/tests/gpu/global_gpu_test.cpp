#include <fmt/core.h>

#include "stages/library/registration/tests/global_fixtures.hpp"
#include "stages/library/registration/tuned/gpu_icp.hpp"
#include "stages/library/registration/tuned/gpu_passes.hpp"

namespace apod::global {
namespace {

TEST(GpuGlobalRegistration, JoinsTheBunnyScansFromTenStarts) {
  APOD_SKIP_WITHOUT_GPU();
  APOD_SKIP_WITHOUT_DATA();
  const Miss worst = expect_bunnies_from_anywhere(10, tuned::gpu_icp_factory(), tuned::gpu_passes());
  fmt::print("at worst {:.2f} degrees and {:.2f} mm\n", worst.degrees, 1000 * worst.distance);
}

}  // namespace
}  // namespace apod::global
