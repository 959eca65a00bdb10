#include "stages/03_segmented_reductions/problems/compact/reference.hpp"

namespace apod::reference {

// Every point is stored, and a dropped one is then overwritten: a branch on `keep` could not be predicted.
int compact(Points points, const int* keep, MutablePoints kept) {
  int count = 0;
  for (int i = 0; i < points.count; ++i) {
    kept.x[count] = points.x[i];
    kept.y[count] = points.y[i];
    kept.z[count] = points.z[i];
    count += keep[i];
  }
  return count;
}

}  // namespace apod::reference
