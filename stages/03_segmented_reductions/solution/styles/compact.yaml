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
