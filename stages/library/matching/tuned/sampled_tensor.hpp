/// @file
/// The matcher's own tensor, and its contraction in both forms.
///
/// Scores are a table, with a row for each point of the first set and a column for each point of the second. All the
/// entries of one sample lie in the same three rows, so they are stored together and name only their columns. Pointers
/// are to device memory, and every function only queues work on the context's stream.
#pragma once

#include <apod/context.hpp>

#include "stages/library/matching/plan.hpp"

namespace apod::tuned {

/// A row or a column fits in a byte.
constexpr int kMostLines = 256;
static_assert(matching::kMostPoints <= kMostLines);

/// Three rows or three columns, a byte for each corner of a sample.
struct Corners {
  unsigned bytes;

  APOD_HOST_DEVICE int at(int place) const { return static_cast<int>(bytes >> 8 * place & 0xff); }
  APOD_HOST_DEVICE matching::Triangle triangle() const { return {{at(0), at(1), at(2)}}; }
  APOD_HOST_DEVICE static Corners of(const matching::Triangle& triangle) {
    return of(triangle.corner[0], triangle.corner[1], triangle.corner[2]);
  }
  APOD_HOST_DEVICE static Corners of(int first, int second, int third) {
    return {static_cast<unsigned>(first | second << 8 | third << 16)};
  }
};

struct SampledTensor {
  struct alignas(8) Entry {
    Corners columns;
    float weight;
  };

  const Corners* rows_of_sample;
  const Entry* entries;  ///< `similar` for each sample in turn.
  int samples;
  int similar;
  int rows;
  int columns;
  matching::SetPair sets;  ///< From which it was built.
};

/// What matching::build_tensor gives, in the context's scratch memory. Of equally similar triangles it may keep others.
SampledTensor build_tensor(const matching::Plan& plan, Context& context);

/// Adds the contraction to y with atomics, sample by sample. The order of the additions, and so the rounding, varies.
void scatter_samples(const SampledTensor& tensor, const float* x, float* y, Context& context);

/// For each row, the samples that have a corner in it. That is all the order which a gather needs.
struct SamplesByRow {
  struct Visit;

  const Visit* visits;
  const int* starts;  ///< Of each row's visits, and one more.
  int parts;          ///< How many blocks share a row, so that a small table can fill the card.
  int copies;         ///< How many warps of a block can add to its row at once.
  int turns;          ///< How many warps take turns at each copy.
};

/// In the context's scratch memory: 24 bytes a sample.
SamplesByRow list_by_row(const SampledTensor& tensor, Context& context);

/// Writes `lists.parts` tables to y, end to end, whose sum is the contraction. It uses no atomics, and on one card
/// every run gives the same bits. x must be finite.
void gather_samples(const SampledTensor& tensor, const SamplesByRow& lists, const float* x, float* y, Context& context);

}  // namespace apod::tuned
