// The tuned `convolve`, which has a kernel for each width of filter and each alignment.
#include "stages/library/filters/tuned/convolve.hpp"

#include <fmt/core.h>

#include "common/cuda/device_context.hpp"
#include "common/tests/support/support.hpp"
#include "stages/00_cpu_reference/tests/open_trial.hpp"
#include "stages/library/filters/convolve.hpp"
#include "stages/library/spatial/tests/gpu/guarded.hpp"

namespace apod {
namespace {

struct Misalignment {
  int cells = 0;
  int smoothed = 0;
};

void smooth_on_gpu(Grids grids, const Filter& filter, std::span<float> smoothed, Misalignment misalignment) {
  const testing::Guarded<float> input(std::span(grids.cells, smoothed.size()), misalignment.cells);
  const testing::Guarded<float> output(smoothed.size(), misalignment.smoothed);
  cuda::DeviceContext context;
  tuned::convolve({input.data(), grids.count, grids.rows, grids.columns}, filter, output.data(), context);
  output.download_to(smoothed);
  EXPECT_EQ(context.scratch_arena().peak(), 0);
}

// With small whole numbers and halves, every order of summation gives exactly the same.
void expect_same_as_reference(Grids grids, Filter filter, Misalignment misalignment = {}) {
  Random random(1);
  std::vector<float> cells(static_cast<std::size_t>(grids.count) * grids.rows * grids.columns);
  for (float& cell : cells) cell = static_cast<float>(1 + random.below(100));
  for (float& weight : filter.weights) weight = static_cast<float>(random.below(100)) - 49.5F;
  grids.cells = cells.data();
  std::vector<float> expected(cells.size());
  std::vector<float> smoothed(cells.size());
  reference::convolve(grids, filter, expected.data());
  smooth_on_gpu(grids, filter, smoothed, misalignment);
  EXPECT_TRUE(smoothed == expected) << fmt::format("{} of {} x {}, filter {} x {}, misaligned by {} and {}",
                                                   grids.count, grids.rows, grids.columns, filter.rows, filter.columns,
                                                   misalignment.cells, misalignment.smoothed);
}

TEST(GpuLargeConvolve, PassesEveryCase) {
  APOD_SKIP_WITHOUT_GPU();
  for (const Case& chosen : find_problem("convolve")->cases) {
    const testing::OpenTrial open(chosen);
    const Grids grids{open.array<float>("grids.cells").data(), open.integer("count"), open.integer("rows"),
                      open.integer("columns")};
    smooth_on_gpu(grids, open.array<Filter>("filter")[0], open.array<float>("smoothed"), {});
    EXPECT_EQ(open.verdict(), std::nullopt) << chosen.name;
  }
}

TEST(GpuConvolve, TakesEveryFilter) {
  APOD_SKIP_WITHOUT_GPU();
  for (int rows = 1; rows <= kMaxFilterSize; rows += 2) {
    for (int columns = 1; columns <= kMaxFilterSize; columns += 2) {
      expect_same_as_reference({nullptr, 3, 37, 44}, {{}, rows, columns});
      expect_same_as_reference({nullptr, 3, 37, 45}, {{}, rows, columns});
    }
  }
}

TEST(GpuConvolve, TakesAnySizeAndAlignment) {
  APOD_SKIP_WITHOUT_GPU();
  for (const int size : {3, 5, 9, 15}) {
    const Filter filter{{}, size, size};
    for (const int rows : {1, 7, 17}) {
      for (const int columns : {1, 2, 3, 4, 8, 130, 131, 132})
        expect_same_as_reference({nullptr, 2, rows, columns}, filter);
    }
    for (const Misalignment misalignment : {Misalignment{1, 0}, {0, 2}, {3, 3}}) {
      expect_same_as_reference({nullptr, 2, 80, 300}, filter, misalignment);
    }
  }
}

TEST(GpuConvolve, CutsGridsIntoBandsOfAnyHeight) {
  APOD_SKIP_WITHOUT_GPU();
  for (const int size : {7, 9, 11}) {
    expect_same_as_reference({nullptr, 1, 2003, 8}, {{}, size, size});
    expect_same_as_reference({nullptr, 101, 61, 12}, {{}, size, size});
  }
  expect_same_as_reference({nullptr, 9001, 21, 4}, {{}, 9, 9});
}

TEST(GpuConvolve, RefusesAFilterOutsideTheContract) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  for (const int size : {-1, 0, 4, 17}) {
    EXPECT_THROW(tuned::convolve({nullptr, 0, 1, 1}, {{}, size, 3}, nullptr, context), std::invalid_argument);
    EXPECT_THROW(tuned::convolve({nullptr, 0, 1, 1}, {{}, 3, size}, nullptr, context), std::invalid_argument);
  }
}

}  // namespace
}  // namespace apod
