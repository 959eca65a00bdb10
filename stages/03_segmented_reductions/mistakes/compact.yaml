- name: no_barrier
  verdict: race
  edits: [{replace: "__syncthreads();", with: ""}]
- name: first_lanes_add_themselves
  verdict: out_of_bounds
  edits: [{replace: "if (lane >= distance) value", with: "value"}]
- name: blocks_start_at_zero
  verdict: write_collision
  edits: [{replace: "block_starts[blockIdx.x] + inclusive", with: "inclusive"}]
- name: no_count_for_no_points
  verdict: wrong_answer
  says: kept_count
  edits: [{replace: "const int blocks =", with: "if (points.count == 0) return; const int blocks ="}]
- name: lazy_lent_scan_does_all
  verdict: technique_not_used
  says: within a block
  edits:
    - {replace: "block_starts[blockIdx.x] + inclusive_block_scan(stays)", with: "i < points.count ? block_starts[i] + stays : 0"}
    - {replace: "i == gridDim.x * kThreads - 1", with: "i == max(points.count - 1, 0)"}
    - {replace: "scratch<int>(blocks)", with: "scratch<int>(points.count + 1)"}
    - {replace: "exclusive_scan(block_starts, block_starts, blocks)", with: "exclusive_scan(keep, block_starts, points.count)"}
- name: lazy_every_thread_counts
  verdict: technique_not_used
  edits:
    - replace: const int end = block_starts[blockIdx.x] + inclusive_block_scan(stays);
      with: |
        int end = block_starts[blockIdx.x];
        for (int j = blockIdx.x * kThreads; j <= min(i, points.count - 1); ++j) end += keep[j];
- name: lazy_library_scans_all
  verdict: technique_not_used
  says: only the blocks' totals
  from: mistakes/compact_lazy_library_scans_all.cu
- name: lazy_lent_scan_beside_shared_memory
  verdict: technique_not_used
  says: only the blocks' totals
  from: mistakes/compact_lazy_library_scans_all.cu
  edits:
    - replace: const int to = places[i];
      with: __shared__ int staged[kThreads]; staged[threadIdx.x] = places[i]; const int to = staged[threadIdx.x];
    - replace: thrust::exclusive_scan(thrust::cuda::par.on(context.stream()), keep, keep + points.count, places);
      with: context.exclusive_scan(keep, places, points.count);
- name: lazy_library_selects
  verdict: technique_not_used
  says: only the blocks' totals
  edits:
    - {replace: "#include <apod/compact.hpp>", with: "#include <cub/cub.cuh>\n#include <apod/compact.hpp>"}
    - replace: const int blocks =
      with: |
        const auto select = [&](const float* from, float* to) {
          size_t bytes = 0;
          cub::DeviceSelect::Flagged(nullptr, bytes, from, keep, to, kept_count, points.count, context.stream());
          char* storage = context.scratch<char>(bytes);
          cub::DeviceSelect::Flagged(storage, bytes, from, keep, to, kept_count, points.count, context.stream());
        };
        if (points.count > 0) return select(points.x, kept.x), select(points.y, kept.y), select(points.z, kept.z);
        const int blocks =
- name: lazy_only_the_library_cooperates  # a thread walks 16 points alone, and Thrust scans the threads' totals
  verdict: technique_not_used
  says: a kernel of your own
  from: mistakes/compact_lazy_library_scans_all.cu
  edits:
    - replace: __global__ void move_kept
      with: |
        __global__ void count_runs(const int* keep, int count, int* totals) {
          const int run = blockIdx.x * kThreads + threadIdx.x;
          int total = 0;
          for (int i = 16 * run; i < min(16 * run + 16, count); ++i) total += keep[i];
          if (16 * run < count) totals[run] = total;
        }
        __global__ void move_kept
    - replace: const int to = places[i];
      with: int to = places[i / 16]; for (int j = i / 16 * 16; j < i; ++j) to += keep[j];
    - replace: thrust::exclusive_scan(thrust::cuda::par.on(context.stream()), keep, keep + points.count, places);
      with: |
        const int runs = (points.count + 15) / 16;
        count_runs<<<runs / kThreads + 1, kThreads, 0, context.stream()>>>(keep, points.count, places);
        thrust::exclusive_scan(thrust::cuda::par.on(context.stream()), places, places + runs, places);
