- name: textbook  # a thread for each point, dynamic shared memory, and every voxel added
  edits:
    - {replace: "__shared__ int own[apod::kMostVoxels];", with: "extern __shared__ int own[];"}
    - {replace: "if (own[v] > 0) atomicAdd", with: atomicAdd}
    - {replace: "/ kPointsPerBlock + 1, kThreads, 0,", with: "/ kThreads + 1, kThreads, grid.count() * sizeof(int),"}
- name: library  # the lanes that share a voxel form a cooperative group, and make one atomic
  edits:
    - {replace: "#include <apod/histogram.hpp>", with: "#include <cooperative_groups.h>\n#include <apod/histogram.hpp>"}
    - replace: if (voxel >= 0) atomicAdd(&own[voxel], 1);
      with: |
        const auto alike = cooperative_groups::labeled_partition(cooperative_groups::coalesced_threads(), voxel);
        if (voxel >= 0 && alike.thread_rank() == 0) atomicAdd(&own[voxel], int(alike.size()));
- name: odd_launch  # a fixed grid, whose idle blocks add their zeros too
  edits:
    - {replace: "kThreads = 256", with: "kThreads = 96"}
    - {replace: "if (own[v] > 0) atomicAdd", with: atomicAdd}
    - {replace: "points.count / kPointsPerBlock + 1", with: "53"}
