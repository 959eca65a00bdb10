#include "stages/library/matching/tuned/matcher.hpp"

#include <gmock/gmock.h>

#include "common/cuda/device_context.hpp"
#include "stages/06_collision_free_matching/problems/contract_atomic/trial.hpp"
#include "stages/library/matching/tests/fixtures.hpp"
#include "stages/library/matching/tuned/contract.hpp"
#include "stages/library/matching/tuned/transfer.hpp"

namespace apod::matching {
namespace {

void expect_the_same_everywhere(const Plan& plan) {
  cuda::DeviceContext context;
  const Match reference = match_on_cpu(plan);
  for (const auto form : {tuned::ContractionForm::kGather, tuned::ContractionForm::kAtomic}) {
    const Match match = tuned::match(plan, context, form);
    EXPECT_EQ(match.assignment, reference.assignment);
    EXPECT_NEAR(match.distortion, reference.distortion, 1e-6);
    EXPECT_EQ(match.convincing, reference.convincing);
  }
}

TEST(GpuContract, BothFormsAreRightAndTheGatherRepeatsItsBits) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(1);
  // Empty, tiny, all in three rows, empty rows at both ends, and more of x than shared memory holds.
  for (const auto& [entries, candidates, first, last] : {std::array{0, 1, 0, 0},
                                                         {1, 3, 0, 2},
                                                         {20011, 900, 450, 452},
                                                         {100003, 5000, 1000, 3999},
                                                         {300007, 65536, 0, 65535}}) {
    const HostTensor host = contract_judge::random_tensor(random, entries, candidates, first, last);
    std::vector<float> x(candidates);
    for (float& value : x) value = static_cast<float>(random.uniform(0.5, 1.5));
    std::vector<float> expected(candidates);
    contract(host.view(), x.data(), expected.data());

    cuda::DeviceContext context;
    const auto upload = [&](const auto& values) { return tuned::to_scratch(values, context); };
    const Tensor tensor{upload(host.a), upload(host.b), upload(host.c), upload(host.weight), entries, candidates};
    const auto run = [&](bool atomic) {
      float* y = upload(std::vector<float>(candidates, NAN));
      atomic ? tuned::scatter(tensor, upload(x), y, context)
             : tuned::gather(tuned::list_by_output(tensor, context), upload(x), y, context);
      return tuned::to_host(y, candidates, context);
    };
    const std::vector<float> gathered = run(false);
    const std::vector<float> scattered = run(true);
    EXPECT_EQ(run(false), gathered);
    for (int i = 0; i < candidates; ++i) {
      ASSERT_NEAR(gathered[i], expected[i], 5e-6 * expected[i]) << i << " of " << candidates;
      ASSERT_NEAR(scattered[i], expected[i], 5e-5 * expected[i]) << i << " of " << candidates;
    }
  }
}

HostTensor unpacked(const tuned::SampledTensor& tensor, Context& context) {
  const auto rows = tuned::to_host(tensor.rows_of_sample, tensor.samples, context);
  HostTensor host(tensor.samples * tensor.similar, tensor.rows * tensor.columns);
  const auto entries = tuned::to_host(tensor.entries, host.entries(), context);
  for (int i = 0; i < host.entries(); ++i) {
    const auto candidate = [&](int place) {
      return rows[i / tensor.similar].at(place) * tensor.columns + entries[i].columns.at(place);
    };
    host.a[i] = candidate(0);
    host.b[i] = candidate(1);
    host.c[i] = candidate(2);
    host.weight[i] = entries[i].weight;
  }
  return host;
}

// Returns the share of the entries that name other candidates: equally similar triangles may come in either order.
double expect_the_weights_of_the_cpu(const Plan& plan) {
  const HostTensor expected = build_tensor(plan);
  cuda::DeviceContext context;
  const HostTensor built = unpacked(tuned::build_tensor(plan, context), context);
  EXPECT_THAT(built.weight, ::testing::Pointwise(::testing::FloatNear(1e-5F), expected.weight));
  int others = 0;
  for (int i = 0; i < expected.entries(); ++i) {
    const std::array named{built.a[i], built.b[i], built.c[i]};
    others += std::ranges::is_permutation(named, std::array{expected.a[i], expected.b[i], expected.c[i]}) ? 0 : 1;
  }
  return static_cast<double>(others) / expected.entries();
}

TEST(GpuMatcher, BuildsTheTensorThatTheCpuBuilds) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(2);
  for (const Geometry geometry : {Geometry::kSimilar2d, Geometry::kRigid3d}) {
    for (const int count : {3, 9, 60}) {
      const Landmarks sets = random_landmarks(random, {.shared = count, .geometry = geometry});
      const Plan plan = plan_for(sets, {.geometry = geometry, .triangles = 200, .similar = kMostSimilar});
      EXPECT_LE(expect_the_weights_of_the_cpu(plan), 0.001);
    }
  }
}

TEST(GpuMatcher, FindsSimilarTrianglesAmongTiesInCrowdsAndFarAway) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(6);
  PointSet lattice;
  PointSet thin;
  PointSet tiny;
  for (int i = 0; i < 42; ++i) {
    lattice.push_back(i % 7, std::floor(i / 7.0), 0);
    thin.push_back(random.uniform(), random.uniform(0, 1e-3), 0);
    tiny.push_back(random.uniform(0, 1e-2), random.uniform(0, 1e-2), 0);
  }
  for (const Geometry geometry : {Geometry::kSimilar2d, Geometry::kRigid3d}) {
    for (const PointSet* first : {&lattice, &thin, &tiny}) {
      for (const PointSet* second : {&lattice, &thin, &tiny}) {
        expect_the_weights_of_the_cpu(
            plan_match(first->view(), second->view(), {.geometry = geometry, .triangles = 30}));
      }
    }
  }
}

// Tables of one block and of several, narrow and wide, with samples of one entry and of more than a warp takes at once.
std::vector<Plan> plans_of_many_sizes() {
  Random random(7);
  std::vector<Plan> plans;
  for (const auto& [rows, columns, triangles, similar] :
       {std::array{3, 3, 1, 1}, {4, 70, 4, 33}, {40, 64, 5, kMostSimilar}, {33, 40, 1500, 321}, {135, 140, 3000, 20}}) {
    const Landmarks sets = random_landmarks(random, {.shared = rows, .only_in_b = columns - rows, .noise = 0.0002});
    plans.push_back(plan_for(sets, {.triangles = triangles, .similar = similar}));
  }
  return plans;
}

TEST(GpuMatcher, ContractsInBothFormsAndTheGatherRepeatsItsBits) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(8);
  for (const Plan& plan : plans_of_many_sizes()) {
    std::vector<float> x(plan.candidates());
    for (float& value : x) value = static_cast<float>(random.uniform(0.5, 1.5));
    cuda::DeviceContext context;
    const auto run = [&](bool atomic) {
      const tuned::SampledTensor tensor = tuned::build_tensor(plan, context);
      const float* device_x = tuned::to_scratch(x, context);
      const tuned::SamplesByRow lists = tuned::list_by_row(tensor, context);
      const std::size_t size = x.size() * (atomic ? 1 : lists.parts);
      float* y = tuned::to_scratch(std::vector(size, atomic ? 0 : NAN), context);
      atomic ? tuned::scatter_samples(tensor, device_x, y, context)
             : tuned::gather_samples(tensor, lists, device_x, y, context);
      std::vector<float> sums = tuned::to_host(y, size, context);
      for (std::size_t i = x.size(); i < size; ++i) sums[i % x.size()] += sums[i];
      sums.resize(x.size());
      return sums;
    };
    std::vector<float> expected(x.size());
    contract(unpacked(tuned::build_tensor(plan, context), context).view(), x.data(), expected.data());
    const std::vector<float> gathered = run(false);
    const std::vector<float> scattered = run(true);
    EXPECT_EQ(run(false), gathered);
    for (int i = 0; i < plan.candidates(); ++i) {
      ASSERT_NEAR(gathered[i], expected[i], 5e-6 * expected[i]) << i << " of " << plan.candidates();
      ASSERT_NEAR(scattered[i], expected[i], 5e-5 * expected[i]) << i << " of " << plan.candidates();
    }
  }
}

TEST(GpuMatcher, WalksAsTheCpuDoes) {
  APOD_SKIP_WITHOUT_GPU();
  for (Plan& plan : plans_of_many_sizes()) {
    if (plan.samples < 1000) continue;  // with so little support, rounding breaks the ties
    cuda::DeviceContext context;
    const tuned::SampledTensor tensor = tuned::build_tensor(plan, context);
    const HostTensor host = unpacked(tensor, context);
    for (const Method method : {Method::kRrwhm, Method::kPower}) {
      plan.method = method;
      const Scores expected = walk(plan, [&](auto x, auto y) { contract(host.view(), x.data(), y.data()); });
      for (const auto form : {tuned::ContractionForm::kGather, tuned::ContractionForm::kAtomic}) {
        const Scores scores = tuned::walk(tensor, method, form, context);
        EXPECT_EQ(scores.rounds, expected.rounds);
        EXPECT_THAT(scores.of_candidate, ::testing::Pointwise(::testing::FloatNear(1e-6F), expected.of_candidate));
      }
    }
  }
}

TEST(GpuMatcher, AgreesWithTheCpuOnGeneratedSets) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(3);
  expect_the_same_everywhere(plan_for(random_landmarks(random, {.shared = 3})));
  expect_the_same_everywhere(plan_for(random_landmarks(random, {.shared = 40}), {.method = Method::kPower}));
  expect_the_same_everywhere(
      plan_for(random_landmarks(random, {30, 20, 5, 0.002, Geometry::kRigid3d}), {Geometry::kRigid3d}));
}

TEST(GpuLargeMatcher, AgreesWithTheCpuOnTheMostPoints) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(5);
  expect_the_same_everywhere(plan_for(random_landmarks(random, {.shared = kMostPoints, .noise = 0.001})));
}

TEST(GpuLargeMatcher, MeetsTheTargetsOnEveryPairOfTheHouse) {
  APOD_SKIP_WITHOUT_GPU();
  APOD_SKIP_WITHOUT_DATA();
  cuda::DeviceContext context;
  expect_house_targets([&](const Plan& plan) {
    context.release_scratch();
    return tuned::match(plan, context);
  });
}

TEST(GpuLargeMatcher, AgreesWithTheCpuOnTheHouse) {
  APOD_SKIP_WITHOUT_GPU();
  APOD_SKIP_WITHOUT_DATA();
  Random random(4);
  for (const int count : {20, 30}) {
    for (const int gap : {10, 50, 80, 100}) {
      for (int frame = 1; frame + gap <= kHouseFrames; frame += (kHouseFrames - gap) / 3) {
        expect_the_same_everywhere(plan_for(house_pair(random, frame, gap, count)));
      }
    }
  }
}

}  // namespace
}  // namespace apod::matching
