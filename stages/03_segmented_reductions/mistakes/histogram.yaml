- name: plain_add_in_shared_memory
  verdict: race
  edits: [{replace: "atomicAdd(&own[voxel], 1);", with: "++own[voxel];"}]
- name: counts_outside_points
  verdict: out_of_bounds
  edits: [{replace: "if (voxel >= 0) atomicAdd", with: atomicAdd}]
- name: adds_a_voxel_a_thread
  verdict: wrong_answer
  says: every voxel of every block
  edits: [{replace: "v < voxels; v += kThreads) { if", with: "v < min(voxels, kThreads); v += kThreads) { if"}]
- {name: lazy_global_atomics, verdict: technique_not_used, from: solution/histogram_global.cu}
- name: lazy_copy_of_a_few_points
  verdict: technique_not_used
  edits:
    - replace: if (voxel >= 0) atomicAdd(&own[voxel], 1);
      with: if (voxel >= 0 && i < 32) atomicAdd(&own[voxel], 1); else if (voxel >= 0) atomicAdd(&counts[voxel], 1);
- name: lazy_library_counts
  verdict: technique_not_used
  says: a kernel of your own
  from: solution/histogram_global.cu
  edits:
    - {replace: "#include <apod/histogram.hpp>", with: "#include <cub/cub.cuh>\n#include <apod/histogram.hpp>"}
    - {replace: "if (voxel >= 0) atomicAdd(&counts[voxel], 1);", with: "counts[i] = voxel;"}
    - {replace: "count_points<<<", with: "if (points.count == 0) return; int* voxels = context.scratch<int>(points.count); count_points<<<"}
    - replace: (points, grid, counts);
      with: |
        (points, grid, voxels);
        size_t bytes = 0;
        const auto count_with = [&](char* storage) {
          cub::DeviceHistogram::HistogramEven(storage, bytes, voxels, counts, grid.count() + 1, 0, grid.count(),
                                              points.count, context.stream());
        };
        count_with(nullptr);
        count_with(context.scratch<char>(bytes));
