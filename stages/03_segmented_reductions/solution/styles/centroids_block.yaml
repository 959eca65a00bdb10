- name: a_tree_in_shared_memory_on_the_default_stream
  edits:
    - replace: x = warp_sum(x); y = warp_sum(y); z = warp_sum(z);
      with: |
        __shared__ double3 tree[kThreads];
        for (int half = kWarpSize / 2; half > 0; half /= 2) {
          tree[threadIdx.x] = {x, y, z};
          __syncthreads();
          const double3 other = tree[threadIdx.x ^ half];
          __syncthreads();
          x += other.x; y += other.y; z += other.z;
        }
    - replace: ", 0, context.stream()>>>"
      with: ">>>"
- name: buckets
  from: solution/centroids_buckets.cu
  edits:
    - replace: kMostForWarp = 2048
      with: kMostForWarp = 512
- {name: library, from: solution/styles/centroids_block_library.cu}
- {name: odd_launch, from: solution/styles/centroids_block_odd_launch.cu}
- {name: textbook, from: solution/styles/centroids_block_textbook.cu}
- {name: divergent_tree, from: solution/centroids_tree_divergent.cu}
- {name: conflicting_tree, from: solution/centroids_tree_conflicting.cu}
- {name: sequential_tree, from: solution/centroids_tree_sequential.cu}
