#include <cmath>
#include <fstream>
#include <sstream>

#include "common/io/scans.hpp"
#include "common/io/tests/expectations.hpp"
#include "common/tests/support/support.hpp"

namespace apod::testing {
namespace {

TEST(PublicData, OtherProjectsFilesGiveTheirCountsAndCentroids) {
  APOD_SKIP_WITHOUT_DATA();
  std::ifstream table(data_folder() / "formats/expected.tsv");
  if (!table) GTEST_SKIP() << "needs formats/expected.tsv";
  std::string line;
  std::getline(table, line);
  int checked = 0;
  while (std::getline(table, line)) {
    if (!APOD_HAVE_LZF && line.find("compressed") != std::string::npos) continue;
    std::istringstream cells(line);
    std::string name;
    int points = 0;
    cells >> name >> points;
    const Cloud cloud = load_cloud(data_folder() / "formats" / name).cloud;
    ASSERT_EQ(cloud.size(), points) << name;
    for (int axis = 0; axis < 3 && points > 0; ++axis) {
      double expected = 0;
      cells >> expected;
      // The table rounds text that a header calls float to floats. We keep its digits.
      EXPECT_NEAR(centroid_of(cloud)[axis], expected, 1e-8 * (1 + std::abs(expected))) << name;
    }
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST(PublicData, BeamsWithNoReturnAreLeftOutOfRegistration) {
  APOD_SKIP_WITHOUT_DATA();
  const std::filesystem::path file = data_folder() / "lidar/source.ply";
  EXPECT_EQ(read_cloud_to_register(file, {}, true).size(), 69'792);
  EXPECT_EQ(read_cloud_to_register(file, {}, false).size(), 69'792 - 5'107);
}

TEST(PublicData, TheIntelLogHasItsScans) {
  APOD_SKIP_WITHOUT_DATA();
  const std::filesystem::path file = data_folder() / "laser/intel-corrected.log.gz";
  if (!exists(file)) GTEST_SKIP() << "needs the laser set";
  const std::vector<LaserScan> scans = load_scans(file).scans;
  ASSERT_EQ(scans.size(), 910);
  EXPECT_EQ(scans[0].ranges.size(), 180);
  EXPECT_EQ(scans[0].ranges[0], 1.09);
}

}  // namespace
}  // namespace apod::testing
