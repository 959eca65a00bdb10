#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/problem/problem.hpp"
#include "stages/02_shared_memory_tiling/problems/gemm/reference.hpp"

namespace apod {
namespace {

class GemmTrial final : public Trial {
 public:
  GemmTrial(Random& random, int rows, int inner, int columns)
      : rows_(rows),
        inner_(inner),
        columns_(columns),
        features_(call_.input("features.values", std::vector<float>(std::size_t{1} * rows * inner))),
        weights_(call_.input("weights.values", std::vector<float>(std::size_t{1} * inner * columns))),
        product_(call_.output<float>("product", std::size_t{1} * rows * columns)) {
    call_.number("rows", rows);
    call_.number("inner", inner);
    call_.number("columns", columns);
    draw(random, features_);
    vary(random);
  }

  Call& call() override { return call_; }
  std::string describe() const override {
    return fmt::format("{} x {} times {} x {}", with_commas(rows_), with_commas(inner_), with_commas(inner_),
                       with_commas(columns_));
  }
  Cost cost() const override {
    return {.bytes = 4.0 * static_cast<double>(features_.size() + weights_.size() + product_.size()),
            .operations = 2.0 * rows_ * inner_ * columns_};
  }

  Mismatch check(Sample& sample) const override {
    for (const std::int64_t at : sample.pick(std::ssize(product_), 10.0 * inner_)) {
      const auto row = static_cast<int>(at / columns_);
      const auto column = static_cast<int>(at % columns_);
      const Sum exact = sum_of(row, column, 0, inner_);
      if (exact.accepts(product_[at])) continue;
      return fmt::format("row {}, column {}: you wrote {:.7g}; it should be {:.7g}\n{}", row, column, product_[at],
                         exact.value, advice(row, column, product_[at]));
    }
    return std::nullopt;
  }

  void vary(Random& random) override { draw(random, weights_); }
  void run_reference() override {
    reference::gemm({features_.data(), rows_, inner_}, {weights_.data(), inner_, columns_}, product_.edit().data());
  }

 private:
  struct Sum {
    double value = 0;
    double tolerance = 0;
    bool accepts(float given) const { return std::abs(given - value) <= tolerance; }
  };

  static void draw(Random& random, Array<float>& matrix) {
    for (float& value : matrix.edit()) value = static_cast<float>(random.uniform(-1, 1));
  }

  // In any order, a float sum of n products is within n roundings of the sum of their magnitudes.
  Sum sum_of(int row, int column, int first, int end) const {
    Sum sum;
    for (int k = first; k < end; ++k) {
      const double term = double{features_[row * inner_ + k]} * weights_[k * columns_ + column];
      sum.value += term;
      sum.tolerance += std::abs(term) * (inner_ + 2) * kFloatRounding;
    }
    return sum;
  }

  std::string advice(int row, int column, float given) const {
    for (const int tile : {8, 16, 32, 64}) {
      const int whole = inner_ / tile * tile;
      if (sum_of(row, column, 0, whole).accepts(given))
        return fmt::format("that is the first {} of its {} terms: is the last, partial tile added?", whole, inner_);
      if (sum_of(row, column, (inner_ - 1) / tile * tile, inner_).accepts(given))
        return "that is the last tile's terms alone: keep one sum over all the tiles";
    }
    return "does each matrix use its own number of columns, and is a tile 0 wherever it hangs over an edge?";
  }

  Call call_;
  int rows_;
  int inner_;
  int columns_;
  Array<float> features_;
  Array<float> weights_;
  Array<float> product_;
};

auto matrices(int rows, int inner, int columns) {
  return [=](Random& random) -> std::unique_ptr<Trial> {
    return std::make_unique<GemmTrial>(random, rows, inner, columns);
  };
}

Workload layer(const char* name, int points, int inputs, int outputs) {
  return {name, 4.0 * points * (inputs + outputs), [=](Random& random, double scale) {
            return matrices(std::max(1, static_cast<int>(points * scale)), inputs, outputs)(random);
          }};
}

const bool kGemmRegistered = register_problem({
    .name = "gemm",
    .cases = {{"round", "basic", matrices(64, 64, 64)},
              {"oblong", "basic", matrices(32, 96, 64)},
              {"no_rows", "sizes", matrices(0, 3, 4)},
              {"single", "sizes", matrices(1, 1, 1)},
              {"around_a_tile", "sizes", matrices(31, 33, 17)},
              {"primes", "sizes", matrices(67, 37, 71)},
              {"large_primes", "sizes", matrices(1031, 521, 773), true},
              {"one_row", "lopsided", matrices(1, 131, 35)},
              {"one_column", "lopsided", matrices(131, 35, 1)},
              {"coordinates", "lopsided", matrices(259, 3, 3)},
              {"millions_of_rows", "lopsided", matrices(4200007, 3, 2), true}},
    .workloads = {layer("wide_layer", 32768, 512, 1024), layer("narrow_layer", 32768, 64, 128)},
});

}  // namespace
}  // namespace apod
