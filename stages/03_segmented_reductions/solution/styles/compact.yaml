- name: textbook  # Kogge and Stone's scan in shared memory, with no shuffles
  edits:
    - replace: block_starts[blockIdx.x] + inclusive_block_scan(stays);
      with: block_starts[blockIdx.x] + kogge_stone(stays);
    - replace: __global__ void count_kept
      with: |
        __device__ int kogge_stone(int value) {
          __shared__ int sums[kThreads];
          for (int stride = 1; stride < kThreads; stride *= 2) {
            sums[threadIdx.x] = value;
            __syncthreads();
            if (threadIdx.x >= stride) value += sums[threadIdx.x - stride];
            __syncthreads();
          }
          return value;
        }
        __global__ void count_kept
- {name: library, from: solution/styles/compact_library.cu}
- {name: odd_launch, from: solution/styles/compact_odd_launch.cu}
- name: thrust_scans_the_totals
  edits:
    - replace: "#include <apod/compact.hpp>"
      with: "#include <thrust/execution_policy.h>\n#include <thrust/scan.h>\n#include <apod/compact.hpp>"
    - replace: context.exclusive_scan(block_starts, block_starts, blocks);
      with: thrust::exclusive_scan(thrust::cuda::par.on(context.stream()), block_starts, block_starts + blocks, block_starts);
- name: thrust_moves_the_points  # and counts them, after a scan of one's own has placed them
  from: solution/styles/compact_library.cu
  edits:
    - replace: "#include <apod/compact.hpp>"
      with: "#include <thrust/execution_policy.h>\n#include <thrust/reduce.h>\n#include <thrust/scatter.h>\n#include <apod/compact.hpp>"
    - {replace: "const int* places, const int* starts", with: "int* places, const int* starts"}
    - {replace: "if (i == points.count) *kept_count = to;", with: ""}
    - replace: if (i < points.count && keep[i]) kept.x[to] = points.x[i], kept.y[to] = points.y[i], kept.z[to] = points.z[i];
      with: places[i] = to;
    - replace: (points, keep, places, starts, kept, kept_count);
      with: |
        (points, keep, places, starts, kept, kept_count);
        const auto on_stream = thrust::cuda::par.on(context.stream());
        thrust::scatter_if(on_stream, points.x, points.x + points.count, places, keep, kept.x);
        thrust::scatter_if(on_stream, points.y, points.y + points.count, places, keep, kept.y);
        thrust::scatter_if(on_stream, points.z, points.z + points.count, places, keep, kept.z);
        const int total = thrust::reduce(on_stream, keep, keep + points.count);
        cudaMemcpy(kept_count, &total, sizeof(int), cudaMemcpyHostToDevice);
- name: blocks_of_one_warp  # which need no shared memory
  edits:
    - {replace: "kThreads = 256", with: "kThreads = 32"}
    - {replace: "if (lane == kWarpSize - 1) by_warp[warp] = value;", with: ""}
- name: totals_of_a_fixed_grid  # the lent scan takes as many totals, however few the points
  edits:
    - {replace: "points.count / kThreads + 1;", with: "max(points.count / kThreads + 1, 1024);"}
- name: gathers_up_to_the_count  # the busiest load is a bound, which matters only to the thread at the edge
  edits:
    - {replace: "block_starts, apod::MutablePoints kept,", with: "block_starts, int* sources,"}
    - replace: kept.x[place] = points.x[i]; kept.y[place] = points.y[i]; kept.z[place] = points.z[i];
      with: sources[place] = i;
    - replace: void compact(
      with: |
        __global__ void gather(apod::Points points, const int* sources, apod::MutablePoints kept, const int* kept_count) {
          for (int to = blockIdx.x * kThreads + threadIdx.x; to < *kept_count; to += gridDim.x * kThreads) {
            const int i = sources[to];
            kept.x[to] = points.x[i], kept.y[to] = points.y[i], kept.z[to] = points.z[i];
          }
        }
        void compact(
    - {replace: "move_kept<<<", with: "int* sources = context.scratch<int>(points.count + 1); move_kept<<<"}
    - replace: block_starts, kept, kept_count);
      with: block_starts, sources, kept_count); gather<<<128, kThreads, 0, context.stream()>>>(points, sources, kept, kept_count);
