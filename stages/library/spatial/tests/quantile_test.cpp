#include "stages/library/spatial/quantile.hpp"

#include <gtest/gtest.h>

#include "common/base/random.hpp"

namespace apod {
namespace {

TEST(Quantile, AgreesWithASortHoweverManyValuesRepeat) {
  Random random(4);
  for (const int kinds : {1, 2, 30, 1'000'000}) {
    std::vector<double> values(1001);
    for (double& value : values) value = static_cast<double>(random.below(kinds));
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    for (const int rank : {0, 500, 750, 1000}) EXPECT_EQ(quantile(values, rank / 1000.0), sorted[rank]);
  }
}

}  // namespace
}  // namespace apod
