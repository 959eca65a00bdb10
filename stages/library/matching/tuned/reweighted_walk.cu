// The walk between contractions. Sinkhorn's method makes 40 passes over the table of scores that each need the last, so
// the table stays in registers: a warp holds a few whole rows. A row's sum then takes only shuffles, and the time goes
// to the columns' sums, which cross warps and, beyond 64 rows, blocks.
#include <optional>

#include "stages/library/matching/tuned/columns.cuh"
#include "stages/library/matching/tuned/grid.cuh"
#include "stages/library/matching/tuned/matcher.hpp"
#include "stages/library/matching/tuned/transfer.hpp"

namespace apod::tuned {
namespace {

struct Progress {
  int rounds;
  bool ended;
};

constexpr int kMostTurnsOfRound = matching::kBalancings + 4;  // with the total, the largest, the jump and the change

struct WalkState {
  float* x;
  float* y;  // `parts` tables, of which the first is left all zeros, for a scatter to add to
  Progress* progress;
  ColumnPart* exchange;
  int rows;
  int columns;
  int parts;
};

// Calls `visit(row, i, candidate)` for each of the calling thread's places in the table.
template <int kWidth, class Visit>
__device__ void each_place(const WalkState& state, Visit visit) {
#pragma unroll
  for (int row = 0; row < kRowsOfWarp; ++row) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) {
      const int table_row = thread_number() / kWarpSize * kRowsOfWarp + row;
      const int column = i * kWarpSize + lane_number();
      if (table_row < state.rows && column < state.columns) visit(row, i, table_row * state.columns + column);
    }
  }
}

// Sinkhorn's method, as in ../walk.cpp. What is beyond the table's edges is 0, and stays so. Returns the table's sum.
template <int kWidth>
__device__ float balance(const WalkState& state, Columns<kWidth>& columns, Line<kWidth> (&table)[kRowsOfWarp]) {
  Line<kWidth> column_scale;
#pragma unroll
  for (int i = 0; i < kWidth; ++i) column_scale.at[i] = i * kWarpSize + lane_number() < state.columns ? 1 : 0;
  Line<kWidth> parts;
  float row_scale[kRowsOfWarp];
#pragma unroll 1
  for (int pass = 0; pass < matching::kBalancings; ++pass) {
    const float spare = __fdividef(state.columns - state.rows, column_scale.over_columns());
    parts = {};
#pragma unroll
    for (int row = 0; row < kRowsOfWarp; ++row) {
      float sum = 0;
#pragma unroll
      for (int i = 0; i < kWidth; ++i) sum += table[row].at[i] * column_scale.at[i];
      sum = over_warp(sum);
      row_scale[row] = sum > 0 ? __fdividef(1, sum) : 0;
#pragma unroll
      for (int i = 0; i < kWidth; ++i) parts.at[i] += table[row].at[i] * row_scale[row];
    }
    column_scale = columns.over_rows(parts, Add{}, [=](float sum) { return __fdividef(1, spare + sum); });
  }
#pragma unroll
  for (int i = 0; i < kWidth; ++i) {
    parts.at[i] *= column_scale.at[i];
#pragma unroll
    for (int row = 0; row < kRowsOfWarp; ++row)
      table[row].at[i] = table[row].at[i] * row_scale[row] * column_scale.at[i];
  }
  return columns.over_table(parts);
}

// Replaces x by the next scores, unless the walk has ended. The table has up to kWidth * 32 columns.
template <int kWidth>
__global__ void __launch_bounds__(kWalkWarps* kWarpSize) take_step(WalkState state, matching::Method method) {
  const Progress before = *state.progress;
  if (before.ended) return;
  __shared__ typename Columns<kWidth>::Room room;
  Columns<kWidth> columns(state.columns, room, state.exchange, before.rounds * kMostTurnsOfRound);
  Line<kWidth> y[kRowsOfWarp] = {};
  Line<kWidth> sums{};
  Line<kWidth> tops{};
#pragma unroll 1
  for (int part = 0; part < state.parts; ++part) {
    const float* table = state.y + part * state.rows * state.columns;
    each_place<kWidth>(state, [&](int row, int i, int candidate) { y[row].at[i] += table[candidate]; });
  }
  each_place<kWidth>(state, [&](int row, int i, int candidate) {
    sums.at[i] += y[row].at[i];
    tops.at[i] = fmaxf(tops.at[i], y[row].at[i]);
    state.y[candidate] = 0;
  });
  const float total = columns.over_table(sums);
  const float largest = columns.over_table(tops, Larger{});
  if (!(largest > 0)) {  // nothing supports anything, so there is nowhere to go
    if (thread_number() == 0) state.progress->ended = true;
    return;
  }

  Line<kWidth> next[kRowsOfWarp] = {};
  float walk_share = 1 / total;
  float jump_share = 0;
  if (method == matching::Method::kRrwhm) {
    const float sharpness = matching::kInflation / largest;
    each_place<kWidth>(state,
                       [&](int row, int i, int) { next[row].at[i] = expf(sharpness * (y[row].at[i] - largest)); });
    walk_share = matching::kWalkShare / total;
    jump_share = (1 - matching::kWalkShare) / balance(state, columns, next);
  }

  Line<kWidth> changes{};
  each_place<kWidth>(state, [&](int row, int i, int candidate) {
    next[row].at[i] = walk_share * y[row].at[i] + jump_share * next[row].at[i];
    changes.at[i] += fabsf(next[row].at[i] - state.x[candidate]);
  });
  each_place<kWidth>(state, [&](int row, int i, int candidate) { state.x[candidate] = next[row].at[i]; });
  const bool settled = !(columns.over_table(changes) >= matching::kSettled);
  if (thread_number() == 0)
    *state.progress = {before.rounds + 1, settled || before.rounds + 1 == matching::kMostRounds};
}

__global__ void start_walk(WalkState state) {
  if (thread_number() == 0) *state.progress = {};
  if (thread_number() < kExchangeParts) state.exchange[thread_number()] = {};
  if (thread_number() >= state.rows * state.columns) return;
  state.x[thread_number()] = 1.0F / (state.rows * state.columns);
  state.y[thread_number()] = 0;
}

// The launch is cooperative because its blocks wait for one another.
void queue_step(WalkState state, matching::Method method, Context& context) {
  constexpr int kNarrow = 2;
  const auto kernel = state.columns <= kNarrow * kWarpSize ? take_step<kNarrow> : take_step<kMostLines / kWarpSize>;
  void* arguments[] = {&state, &method};
  cuda::check(
      cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel), (state.rows + kRowsOfBlock - 1) / kRowsOfBlock,
                                  kWalkWarps * kWarpSize, arguments, 0, context.stream()),
      "launching a step of the walk");
}

}  // namespace

matching::Scores walk(const SampledTensor& tensor, matching::Method method, ContractionForm form, Context& context) {
  const auto lists = form == ContractionForm::kGather ? std::optional(list_by_row(tensor, context)) : std::nullopt;
  const int size = tensor.rows * tensor.columns;
  const int parts = lists ? lists->parts : 1;
  const WalkState state{.x = context.scratch<float>(size),
                        .y = context.scratch<float>(parts * size),
                        .progress = context.scratch<Progress>(1),
                        .exchange = context.scratch<ColumnPart>(kExchangeParts),
                        .rows = tensor.rows,
                        .columns = tensor.columns,
                        .parts = parts};
  launch_for_each(std::max(size, kExchangeParts), context, start_walk, state);

  // Asking how the walk stands leaves the card idle, and few walks end sooner than this. Steps after the end do
  // nothing.
  constexpr int kRoundsUnasked = 4;
  Progress progress{};
  for (int queued = 1; !progress.ended; ++queued) {
    if (lists) {
      gather_samples(tensor, *lists, state.x, state.y, context);
    } else {
      scatter_samples(tensor, state.x, state.y, context);
    }
    queue_step(state, method, context);
    if (queued >= kRoundsUnasked && queued % 2 == 0) progress = to_host(state.progress, 1, context)[0];
  }
  return {to_host(state.x, size, context), progress.rounds};
}

}  // namespace apod::tuned
