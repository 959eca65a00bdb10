// apod smooth: range scans to grids, through stage 02's convolution, to a picture.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "stages/apps/apps.hpp"
#include "stages/apps/smooth/convolver.hpp"
#include "stages/apps/smooth/grids.hpp"

namespace apod {
namespace {

constexpr int kLongestSide = 4096;

// The scans to draw: the one that was asked for, or a few from the first to the last.
std::vector<int> scans_to_show(std::optional<int> asked, int count) {
  if (asked && (*asked < 0 || *asked >= count)) throw InputError(fmt::format("--scan must be from 0 to {}", count - 1));
  if (asked) return {*asked};
  std::vector<int> shown = {0, (count - 1) / 2, count - 1};
  shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
  return shown;
}

struct Smoothed {
  double milliseconds = 0;
  std::vector<GridPair> shown;
};

// Works in batches, so that a log of any length fits a small card.
Smoothed smooth_all(std::span<const LaserScan> scans, const GridShape& shape, const Filter& filter,
                    const std::vector<int>& shown, const Convolver& convolve) {
  constexpr int kBatchCells = 1 << 25;
  const std::size_t batch_size = kBatchCells / shape.cells();
  Smoothed result;
  for (std::size_t first = 0; first < scans.size(); first += batch_size) {
    const std::span part = scans.subspan(first, std::min(batch_size, scans.size() - first));
    ConvolveCall batch(range_grids(part, shape), shape.rows, shape.columns, filter);
    result.milliseconds += convolve(batch);
    for (const std::size_t scan : shown) {
      if (scan < first || scan >= first + part.size()) continue;
      const float* const raw = batch.cells.data() + (scan - first) * shape.cells();
      const float* const smoothed = batch.smoothed.data() + (scan - first) * shape.cells();
      result.shown.push_back({{raw, raw + shape.cells()}, {smoothed, smoothed + shape.cells()}});
    }
  }
  return result;
}

class SmoothCommand final : public Command {
 public:
  explicit SmoothCommand(StudentStepFinder find_step) : placement_(find_step) {}

  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"LOG", &log_, "A CARMEN log, or CSV with the ranges of one scan in each row", true},
        {"--out", &picture_, "The PNG picture to write; smooth.png by default"},
        {"--scan", &scan_, "The scan to draw, from 0; by default the first, the middle and the last"},
        {"--beams", &beams_, "Rows of a grid; by default one for each beam"},
        {"--bins", &bins_, "Columns of a grid"},
        {"--max-range", &reach_, "The range at the last column; by default one that holds 99% of the returns"},
        {"--filter-size", &filter_size_, "The side of the Gaussian filter: odd, up to 15"},
        {"--json", &json_, "Print one JSON object"}};
    for (const Option& option : placement_.options()) all.push_back(option);
    for (const Option& option : table_options(reading_)) all.push_back(option);
    return all;
  }

  Exit run() override {
    if (filter_size_ < 1 || filter_size_ > kMaxFilterSize || filter_size_ % 2 == 0) {
      throw InputError(fmt::format("--filter-size must be odd, from 1 to {}", kMaxFilterSize));
    }
    if (lower_case(picture_.extension().string()) != ".png") throw InputError("--out must name a .png file");
    const LoadedScans loaded = load_scans(log_, reading_);
    for (const std::string& message : loaded.notices) notice(message);
    const GridShape shape = shape_for(loaded.scans);
    const int count = static_cast<int>(loaded.scans.size());
    const std::vector<int> shown = scans_to_show(scan_, count);
    std::vector<LaserScan> scans = loaded.scans;
    std::vector<int> places = shown;
    if (placement_.would_emulate("convolve") && std::ssize(shown) < count) {
      placement_.note_thinning(
          fmt::format("the {} drawn, of {}", counted(std::ssize(shown), "scan"), with_commas(count)));
      scans.clear();
      for (int& place : places) {
        scans.push_back(loaded.scans[place]);
        place = static_cast<int>(scans.size()) - 1;
      }
    }
    const Smoothed result =
        smooth_all(scans, shape, gaussian_filter(filter_size_), places, choose_convolver(placement_));
    write_png(picture_, draw_pairs(result.shown, shown, shape));
    report(static_cast<int>(scans.size()), shape, shown, result.milliseconds);
    return Exit::kDone;
  }

 private:
  GridShape shape_for(const std::vector<LaserScan>& scans) const {
    const double usual = usual_reach(scans);
    if (usual == 0) throw InputError(fmt::format("{}: no scan has a beam that came back", log_.string()));
    int most_beams = 0;
    for (const LaserScan& scan : scans) most_beams = std::max(most_beams, static_cast<int>(scan.ranges.size()));
    const GridShape shape{beams_.value_or(std::min(most_beams, kLongestSide)), bins_, reach_.value_or(usual)};
    if (std::min(shape.rows, shape.columns) < 1 || std::max(shape.rows, shape.columns) > kLongestSide) {
      throw InputError(fmt::format("--beams and --bins must be from 1 to {}", kLongestSide));
    }
    if (!std::isnormal(shape.reach) || shape.reach < 0) throw InputError("--max-range must be above 0");
    return shape;
  }

  void report(int count, const GridShape& shape, const std::vector<int>& shown, double milliseconds) const {
    const double grids_per_second = 1000 * count / milliseconds;
    if (json_) {
      nlohmann::json object = {{"grids", count},
                               {"rows", shape.rows},
                               {"columns", shape.columns},
                               {"max_range", shape.reach},
                               {"filter_size", filter_size_},
                               {"milliseconds", milliseconds},
                               {"grids_per_second", grids_per_second},
                               {"picture", picture_.string()},
                               {"scans_shown", shown}};
      if (placement_.has_emulated()) object["milliseconds"] = object["grids_per_second"] = nullptr;
      placement_.add_to(object);
      return print_json(object);
    }
    std::vector<std::string> numbers(shown.size());
    std::ranges::transform(shown, numbers.begin(), with_commas);
    fmt::print("{} of {} beams x {} bins, out to {:.3g}\n", counted(count, "grid"), shape.rows, shape.columns,
               shape.reach);
    const std::string speed =
        fmt::format(" in {:.3g} ms: {} grids a second", milliseconds, with_commas(std::llround(grids_per_second)));
    fmt::print("{0} x {0} filter{1}\n", filter_size_, placement_.has_emulated() ? "" : speed);
    fmt::print("{}{}: scan {}; raw on the left, smoothed on the right\n", placement_.describe(), picture_.string(),
               joined(numbers, " / "));
  }

  std::filesystem::path log_;
  std::filesystem::path picture_ = "smooth.png";
  std::optional<int> scan_;
  std::optional<int> beams_;
  int bins_ = 300;
  std::optional<double> reach_;
  int filter_size_ = 5;
  bool json_ = false;
  Placement placement_;
  ReadOptions reading_;
};

}  // namespace

CommandInfo smooth_command(StudentStepFinder find_step) {
  return {"smooth", "Applications", "Smooth range scans as grids, and draw them",
          [=] { return std::make_unique<SmoothCommand>(find_step); }};
}

}  // namespace apod
