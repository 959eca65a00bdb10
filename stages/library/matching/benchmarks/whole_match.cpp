// match/FORM/nN: a whole match from host arrays, the tensor's construction included. The sets are new for each run.
// match_step/FORM/nN: one of its contractions.
#include <algorithm>

#include "common/cuda/device_context.hpp"
#include "common/cuda/timer.hpp"
#include "stages/library/benchmarks/add_benchmark.hpp"
#include "stages/library/matching/landmarks.hpp"
#include "stages/library/matching/tuned/matcher.hpp"
#include "stages/library/matching/tuned/transfer.hpp"

namespace apod::matching {
namespace {

// Noise can swap two points that are close. Larger sets have more of those, so they get less noise.
LandmarkRecipe recipe_for(int points) { return {.shared = points, .noise = 0.005 * 50 / points}; }

// With x all ones, each candidate's output is the sum of the weights of its entries.
void check_step(const tuned::SampledTensor& tensor, const std::vector<float>& y, Context& context) {
  const auto rows = tuned::to_host(tensor.rows_of_sample, tensor.samples, context);
  const auto entries = tuned::to_host(tensor.entries, rows.size() * tensor.similar, context);
  std::vector<double> expected(static_cast<std::size_t>(tensor.rows) * tensor.columns);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (int place = 0; place < 3; ++place) {
      expected[rows[i / tensor.similar].at(place) * tensor.columns + entries[i].columns.at(place)] += entries[i].weight;
    }
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    double sum = 0;
    for (std::size_t part = i; part < y.size(); part += expected.size()) sum += y[part];
    if (!(std::abs(sum - expected[i]) <= 5e-5 * expected[i])) throw std::runtime_error("a sum is wrong");
  }
}

double time_step(int points, tuned::ContractionForm form) {
  Random random(1);
  const Landmarks sets = random_landmarks(random, recipe_for(points));
  cuda::DeviceContext context;
  const tuned::SampledTensor tensor = tuned::build_tensor(plan_match(sets.a.view(), sets.b.view()), context);
  const tuned::SamplesByRow lists = tuned::list_by_row(tensor, context);
  const bool gathers = form == tuned::ContractionForm::kGather;
  const std::size_t candidates = static_cast<std::size_t>(points) * points;
  const std::size_t outputs = gathers ? lists.parts * candidates : candidates;
  const float* x = tuned::to_scratch(std::vector(candidates, 1.0F), context);
  float* y = tuned::to_scratch(std::vector(outputs, 0.0F), context);
  const auto step = [&] {
    gathers ? tuned::gather_samples(tensor, lists, x, y, context) : tuned::scatter_samples(tensor, x, y, context);
  };
  step();
  check_step(tensor, tuned::to_host(y, outputs, context), context);
  return cuda::Timer(context.stream()).median(step);
}

double time_match(benchmark::State& state, int points, std::optional<tuned::ContractionForm> form) {
  const int runs = form ? 15 : 3;
  cuda::DeviceContext context;
  cuda::Timer timer(context.stream());
  Random random(1);
  std::vector<double> times(runs);
  int fewest_right = points;
  for (double& milliseconds : times) {
    const Landmarks sets = random_landmarks(random, recipe_for(points));
    Match match;
    context.release_scratch();
    timer.chill();
    milliseconds = timer.time([&] {
      const Plan plan = plan_match(sets.a.view(), sets.b.view());
      match = form ? tuned::match(plan, context, *form) : match_on_cpu(plan);
    });
    fewest_right = std::min(fewest_right, sets.right_in(match.assignment));
  }
  std::ranges::sort(times);
  state.counters["fewest_right"] = fewest_right;
  if (fewest_right < points * 96 / 100) throw std::runtime_error("under 96% of the points were matched rightly");
  return times[runs / 2];
}

const bool kMatchesRegistered = [] {
  using enum tuned::ContractionForm;
  using Named = std::pair<std::string, std::optional<tuned::ContractionForm>>;
  for (const auto& [name, form] : {Named{"tuned", kGather}, Named{"atomic", kAtomic}, Named{"cpu", std::nullopt}}) {
    for (const int points : {50, kMostPoints}) {
      add_benchmark("match/" + name + "/n" + std::to_string(points),
                    [points, form = form](benchmark::State& state) { return time_match(state, points, form); });
      if (!form) continue;
      add_benchmark("match_step/" + name + "/n" + std::to_string(points),
                    [points, form = *form](benchmark::State&) { return time_step(points, form); });
    }
  }
  return true;
}();

}  // namespace
}  // namespace apod::matching
