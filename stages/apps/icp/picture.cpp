#include "stages/apps/icp/picture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/picture/picture.hpp"
#include "stages/library/filters/downsample.hpp"
#include "stages/library/spatial/quantile.hpp"

namespace apod {
namespace {

constexpr int kPanel = 480;
constexpr int kMargin = 40;
constexpr int kPointsDrawn = 5000;
constexpr Colour kSourceColour{230, 120, 20};
constexpr Colour kTargetColour{30, 100, 190};
constexpr Colour kInk{60, 60, 60};

// Draws everything twice, as pixels and as SVG.
class Sheet {
 public:
  Sheet(int width, int height) : pixels_(width, height) {}

  void dot(double x, double y, double radius, Colour colour) {
    pixels_.dot(x, y, radius, colour);
    svg_ += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}' fill='{}'/>\n", x, y, radius, hex(colour));
  }
  void line(double x1, double y1, double x2, double y2, Colour colour) {
    pixels_.line(x1, y1, x2, y2, colour);
    svg_ += fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}'/>\n", x1, y1, x2, y2, hex(colour));
  }
  void text(double x, double y, Anchor anchor, const std::string& words, Colour colour = kInk) {
    pixels_.text(x, y, words, anchor, colour);
    const char* const side = anchor == Anchor::kStart ? "start" : anchor == Anchor::kMiddle ? "middle" : "end";
    svg_ += fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' fill='{}'>{}</text>\n", x, y, side, hex(colour),
                        words);
  }

  void write(const std::filesystem::path& file) const {
    if (lower_case(file.extension().string()) == ".png") return write_png(file, pixels_);
    write_file(file,
               fmt::format("<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
                           "font-size='14'>\n<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
                           pixels_.width(), pixels_.height(), svg_));
  }

 private:
  static std::string hex(Colour c) { return fmt::format("#{:02x}{:02x}{:02x}", c.red, c.green, c.blue); }

  Picture pixels_;
  std::string svg_;
};

using Sample = std::vector<Position>;

Sample sample_of(const Cloud& cloud, const RigidTransform& pose, int most = kPointsDrawn) {
  Sample sample;
  for (const int i : spread_rows(cloud.size(), most)) {
    Position& point = sample.emplace_back();
    for (int row = 0; row < 3; ++row) {
      point[row] = pose(row, 0) * cloud.x[i] + pose(row, 1) * cloud.y[i] + pose(row, 2) * cloud.z[i] + pose(row, 3);
    }
  }
  return sample;
}

// Where all but the outermost points lie along one axis.
std::pair<double, double> span_of(const Sample& sample, int axis) {
  std::vector<double> values;
  values.reserve(sample.size());
  for (const Position& point : sample) values.push_back(point[axis]);
  return {quantile(values, 0.01), quantile(values, 0.99)};
}

int thinnest_axis(const Sample& sample) {
  return std::ranges::min({2, 1, 0}, {},
                          [&](int axis) { return span_of(sample, axis).second - span_of(sample, axis).first; });
}

std::array<int, 2> axes_across(int hidden) { return {hidden == 0 ? 1 : 0, hidden == 2 ? 1 : 2}; }

// Looks along the axis on which the target is thinnest.
void draw_clouds(Sheet& sheet, int panel, const char* caption, const Sample& source, const Sample& target) {
  const int hidden = thinnest_axis(target);
  const std::array axes = axes_across(hidden);
  std::array<double, 2> middle{};
  double width = 1e-300;
  for (int k = 0; k < 2; ++k) {
    const double low = std::min(span_of(source, axes[k]).first, span_of(target, axes[k]).first);
    const double high = std::max(span_of(source, axes[k]).second, span_of(target, axes[k]).second);
    middle[k] = (low + high) / 2;
    width = std::max(width, high - low);
  }
  const double centre = (panel + 0.5) * kPanel;
  const auto draw = [&](const Sample& points, std::size_t i, Colour colour) {
    if (i >= points.size()) return;
    const double right = (points[i][axes[0]] - middle[0]) / width * (kPanel - 3 * kMargin);
    const double up = (points[i][axes[1]] - middle[1]) / width * (kPanel - 3 * kMargin);
    if (std::max(std::abs(right), std::abs(up)) < kPanel / 2.0 - kMargin)
      sheet.dot(centre + right, kPanel / 2.0 - up, 1, colour);
  };
  for (std::size_t i = 0; i < kPointsDrawn; ++i) {  // in turn, so that neither hides the other
    draw(target, i, kTargetColour);
    draw(source, i, kSourceColour);
  }
  sheet.text(centre, 24, Anchor::kMiddle, fmt::format("{}, seen along {}", caption, "xyz"[hidden]));
  sheet.text(centre - 8, kPanel - 14, Anchor::kEnd, "source", kSourceColour);
  sheet.text(centre + 8, kPanel - 14, Anchor::kStart, "target", kTargetColour);
}

void draw_errors(Sheet& sheet, const std::vector<double>& rmse) {
  constexpr double kLeft = 2 * kPanel + 2 * kMargin, kRight = 3 * kPanel - kMargin, kTop = kMargin,
                   kBottom = kPanel - kMargin;
  sheet.text((kLeft + kRight) / 2, 24, Anchor::kMiddle, "RMS distance of the pairs, by iteration");
  sheet.line(kLeft, kTop, kLeft, kBottom, kInk);
  sheet.line(kLeft, kBottom, kRight, kBottom, kInk);
  if (rmse.empty()) return;
  const double most = std::max(std::ranges::max(rmse), 1e-300);
  const auto x = [&](std::size_t i) { return kLeft + (kRight - kLeft) * (i + 1.0) / rmse.size(); };
  const auto y = [&](std::size_t i) { return kBottom - (kBottom - kTop) * rmse[i] / most; };
  for (std::size_t i = 0; i < rmse.size(); ++i) {
    if (i > 0) sheet.line(x(i - 1), y(i - 1), x(i), y(i), kSourceColour);
    sheet.dot(x(i), y(i), 2, kSourceColour);
  }
  sheet.text(kLeft - 6, kTop + 5, Anchor::kEnd, fmt::format("{:.3g}", most));
  sheet.text(kLeft - 6, kBottom + 5, Anchor::kEnd, "0");
  sheet.text(kRight, kBottom + 20, Anchor::kMiddle, std::to_string(rmse.size()));
}

}  // namespace

void check_picture_extension(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension != ".svg" && extension != ".png")
    throw InputError(file.string() + ": a picture's name must end in .svg or .png");
}

void draw_registration(const std::filesystem::path& file, const Cloud& source, const Cloud& target,
                       const Registration& found) {
  const RigidTransform unmoved = RigidTransform::Identity();
  const Sample fixed = sample_of(target, unmoved);
  Sheet sheet(3 * kPanel, kPanel);
  draw_clouds(sheet, 0, "Before", sample_of(source, unmoved), fixed);
  draw_clouds(sheet, 1, found.converged() ? "After" : "The last pose (no success)",
              sample_of(source, found.T_target_source), fixed);
  draw_errors(sheet, found.rmse_by_iteration);
  sheet.write(file);
}

void draw_path(const std::filesystem::path& file, const Cloud& map, const std::vector<Position>& path) {
  constexpr int kSide = 2 * kPanel;
  constexpr Colour kMapColour{150, 175, 205};
  const Sample scenery = sample_of(map, RigidTransform::Identity(), 4 * kPointsDrawn);
  const int hidden = thinnest_axis(scenery);
  const std::array axes = axes_across(hidden);
  std::array<double, 2> middle{};
  double width = 1e-300;
  for (int k = 0; k < 2; ++k) {
    auto [low, high] = span_of(scenery, axes[k]);
    for (const Position& place : path)
      std::tie(low, high) = std::pair(std::min(low, place[axes[k]]), std::max(high, place[axes[k]]));
    middle[k] = (low + high) / 2;
    width = std::max(width, high - low);
  }
  const auto x = [&](const Position& at) {
    return kSide / 2.0 + (at[axes[0]] - middle[0]) / width * (kSide - 2 * kMargin);
  };
  const auto y = [&](const Position& at) {
    return kSide / 2.0 - (at[axes[1]] - middle[1]) / width * (kSide - 2 * kMargin);
  };
  Sheet sheet(kSide, kSide);
  for (const Position& point : scenery) sheet.dot(x(point), y(point), 1, kMapColour);
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (i > 0) sheet.line(x(path[i - 1]), y(path[i - 1]), x(path[i]), y(path[i]), kSourceColour);
    sheet.dot(x(path[i]), y(path[i]), i == 0 ? 6 : 3, i == 0 ? kInk : kSourceColour);
  }
  sheet.text(kSide / 2.0, 24, Anchor::kMiddle,
             fmt::format("The path from the dark dot, seen along {}; the view is {:.3g} wide", "xyz"[hidden], width));
  sheet.write(file);
}

}  // namespace apod
