#include "stages/apps/match/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace apod {
namespace {

constexpr int kViewSize = 600;
constexpr int kViewMargin = 30;
constexpr Colour kWhite{255, 255, 255};
constexpr Colour kGrey{150, 150, 150};

using Pixel = std::array<double, 2>;

std::vector<Pixel> laid_out(Points points, int left) {
  const auto [low_x, high_x] = std::minmax_element(points.x, points.x + points.count);
  const auto [low_y, high_y] = std::minmax_element(points.y, points.y + points.count);
  const double extent = std::max(double{*high_x} - *low_x, double{*high_y} - *low_y);
  const double scale = extent > 0 ? (kViewSize - 2 * kViewMargin) / extent : 0;
  const auto placed = [&](double value, double low, double high) {
    return kViewSize / 2.0 + scale * (value - (low + high) / 2);
  };
  std::vector<Pixel> pixels(points.count);
  for (int i = 0; i < points.count; ++i) {
    pixels[i] = {left + placed(points.x[i], *low_x, *high_x), placed(points.y[i], *low_y, *high_y)};
  }
  return pixels;
}

// By height in the first set, so that a right match shows as a smooth run of colour in the second too.
Colour colour_at(const Pixel& pixel) { return heat_colour(0.1 + 0.7 * pixel[1] / kViewSize); }

}  // namespace

Picture draw_match(Points a, Points b, const std::vector<int>& assignment) {
  const std::vector<Pixel> left = laid_out(a, 0);
  const std::vector<Pixel> right = laid_out(b, kViewSize);
  Picture picture(2 * kViewSize, kViewSize, kWhite);
  picture.line(kViewSize, 0, kViewSize, kViewSize, kGrey);
  for (const auto* panel : {&left, &right}) {
    for (const auto& [x, y] : *panel) {
      picture.dot(x, y, 5, kGrey);
      picture.dot(x, y, 3, kWhite);
    }
  }
  for (int i = 0; i < a.count; ++i) {
    if (assignment[i] < 0) continue;
    const Pixel& partner = right[assignment[i]];
    picture.line(left[i][0], left[i][1], partner[0], partner[1], colour_at(left[i]));
    for (const auto& [x, y] : {left[i], partner}) picture.dot(x, y, 5, colour_at(left[i]));
  }
  picture.text(kViewSize / 2.0, 18, fmt::format("A: {} points", a.count), Anchor::kMiddle);
  picture.text(1.5 * kViewSize, 18, fmt::format("B: {} points", b.count), Anchor::kMiddle);
  picture.text(8, kViewSize - 8, "a line joins each pair; a grey ring has no partner");
  return picture;
}

}  // namespace apod
