format: 1
title: Segmented reductions
exercises:
  - name: centroids_warp
    problem: centroids
    language: cuda
    points: 4
    workload: medium_4m
    speed_points: 2
    previous: solution/centroids_thread.cu
    technique:
      case: round  # 8 objects of 1,024 points
      rules:
        - count: max_thread_load_bytes
          per: problem_bytes
          at_most: 0.02
          otherwise: &share_it One thread reads too much of an object. Let many threads share its points.
        - count: max_warp_load_bytes
          per: problem_bytes
          at_least: 0.04
          otherwise: Here one warp should sum a whole object. A block for each comes in the next exercise.
        - &coalesced
          count: global_load_sectors
          per: global_load_bytes
          at_most: 0.14
          otherwise: The reads do not coalesce. Neighbouring lanes should read neighbouring points.
        - count: own_shuffles
          at_least: 1
          otherwise: Add up the lanes' sums with shuffles, in a kernel of your own.
        - &no_global_atomics
          count: global_float_atomics
          at_most: 0
          otherwise: &fixed_order Floating-point atomics add in another order on every run, so the last digits change.
            Combine the partial sums in a fixed order.
        - &no_shared_atomics {count: shared_float_atomics, at_most: 0, otherwise: *fixed_order}
    hints:
      - A block of 128 threads is 4 warps. The warp's object is blockIdx.x * 4 + threadIdx.x / 32, and the thread's lane
        is threadIdx.x % 32. The last block may have warps with no object.
      - Lane l adds the points begin + l, begin + l + 32 and so on, while they are below end. Keep the three sums in
        double. A lane that has no point keeps 0, and must not return, because the shuffles need it.
      - value += __shfl_down_sync(0xffffffff, value, 16) adds the value of the lane 16 further on. After the distances
        16, 8, 4, 2 and 1, lane 0 has the total.
      - Only lane 0 writes. Divide by max(end - begin, 1), so that an empty object gives 0 and not NaN.
  - name: centroids_block
    problem: centroids
    language: cuda
    points: 4
    workload: large_4m
    speed_points: 2
    previous: 03/centroids_warp
    technique:
      case: round
      rules:
        - count: max_warp_load_bytes
          per: problem_bytes
          at_most: 0.08
          otherwise: One warp reads too much of an object. Let all the warps of a block share its points.
        - count: barriers
          at_least: 1
          otherwise: &combine The warps of a block should combine their totals through shared memory, behind a barrier.
        - {count: shared_load_bytes, at_least: 1, otherwise: *combine}
        - *coalesced
        - *no_global_atomics
        - *no_shared_atomics
    hints:
      - The object is blockIdx.x. The loop is the warp's, but it starts at begin + threadIdx.x and strides by the whole
        block.
      - Shuffles reach only within a warp. After them, lane 0 of each warp puts its total in a __shared__ array with a
        slot for each warp.
      - Every thread must reach the __syncthreads() that follows, even one that had no point. After it, thread 0 adds
        the slots, divides and writes.
  - name: centroids_balanced
    problem: centroids
    language: cuda
    points: 6
    workload: lopsided_4m
    speed_points: 4
    previous: 03/centroids_block
    technique:
      case: lopsided  # one object has nearly all the points
      rules:
        - count: max_block_load_bytes
          per: problem_bytes
          at_most: 0.3
          otherwise: One block reads most of the large object. Divide the points among the blocks, not the objects.
        - *coalesced
        - *no_global_atomics
        - *no_shared_atomics
    hints:
      - Draw the points as a line, mark the offsets on it, and then a cut every 512 points. Each stretch between two
        marks is a piece. A warp sums the pieces of its tile, one after another, as it summed an object before.
      - The tile's first object is the last one whose offset is at most the tile's first point. Find it by binary
        search. Then take objects while their offset is below the tile's end, and clip each to the tile.
      - From one piece to the next, the object or the tile goes up. So pieces[object + tile] is a slot that no other
        piece has, and nothing needs an atomic.
      - An object's pieces are in the tiles begin / 512 to (end - 1) / 512, and an empty object has none. Join them in
        a second kernel, because only the end of a kernel makes all blocks wait for each other.
  - name: moments
    problem: object_moments
    language: cuda
    points: 6
    workload: skewed_2m
    speed_points: 2
    previous: solution/moments_thread.cu
    technique:
      case: round  # 2 objects of 1,024 pairs
      rules:
        - *no_global_atomics
        - *no_shared_atomics
        - {count: global_atomics, per: problem_bytes, at_most: 0.1, otherwise: *fixed_order}  # however they are spelled
        - {count: max_thread_load_bytes, per: problem_bytes, at_most: 0.07, otherwise: *share_it}
    hints:
      - This is centroids_block with 17 sums in place of 3. Give each thread an apod::Moments of its own, set to zero
        with = {}.
      - Skip a pair if its index is negative or its distance2 is above max_distance2. Use continue and not return, since
        the thread still has to take part in the shuffles and the barrier.
      - Convert both points to double before multiplying. A float product far from the origin has already lost the
        digits that the cross-covariance is made of.
      - Put each warp's totals in __shared__ double by_warp[warps][17]. After one barrier, thread n adds column n.
  - name: compact
    edition: 2
    points: 5
    speed_points: 2
    workload: half_4m
    technique:
      case: round
      rules:
        - count: global_load_bytes
          per: problem_bytes
          beyond: one_block  # for which the idle blocks of a fixed grid read as much
          at_most: 4  # a thread that counts the flags before it in its block makes it 30
          otherwise: Threads count the same flags over and over. Let a prefix sum share that work.
        - count: library_store_bytes
          per: problem_bytes
          beyond: one_block  # for which a fixed grid has as many totals
          at_most: 0.05  # a scan of all the flags makes it 0.25, and one of a total for every 32 points 0.008
          otherwise: A library scans or selects over all the points, which is the work of this exercise. Write the prefix sum
            within a block yourself, and give context.exclusive_scan, Thrust or CUB only the blocks' totals.
        - count: exchanged_bytes
          per: problem_bytes
          at_least: 0.002
          otherwise: Write the prefix sum within a block yourself, in a kernel of your own, and pass the warps' totals through
            shared memory. A library's scan is for the blocks' totals.
    hints:
      - __shfl_up_sync(0xffffffff, value, d) gives the value of the lane d before. Add it for d = 1, 2, 4, 8 and 16, but only if lane >= d.
      - Lane 31 then has its warp's total. Put those in shared memory, and after a barrier add the totals of the warps before yours.
      - The last thread's inclusive sum is its block's count. Threads beyond the points take part, with a flag of 0.
      - A point that stays goes to its block's start, plus its inclusive sum, less 1. The very last thread knows *kept_count.
  - name: histogram
    edition: 2
    points: 4
    speed_points: 2
    workload: surface_4m
    previous: solution/histogram_global.cu
    technique:
      case: round  # 8,192 points in 8 voxels
      rules:
        - count: global_atomics
          per: problem_bytes
          beyond: few_points  # for which the idle blocks of a fixed grid make as many
          at_most: 0.03  # one for each point makes it 0.083
          otherwise: Most points still cost an atomic in global memory. Count them in the block's own copy first.
        - count: shared_load_bytes
          at_least: 1
          otherwise: Give each block a copy of the counts in shared memory.
        - count: exchanged_bytes
          at_least: 1
          otherwise: Only a library's kernel counts in shared memory. Give each block its copy in a kernel of your own.
        - count: global_load_bytes.points.x
          per: problem_bytes
          at_most: 1  # reading each point once makes it 0.33
          otherwise: Each point should be read once, and not once for each voxel.
    hints:
      - There may be more voxels than threads, so both the zeroing and the adding up are loops that step by blockDim.x.
      - Threads of one block still meet on one count, so use atomicAdd in shared memory too. Skip a point whose voxel is -1.
      - One barrier comes after the zeroing, and one after the counting. No thread may return before the second.
      - For speed, give a block some thousands of points, and skip the voxels in which it found none.
benchmarks:
  - {name: compact/teaching, exercise: compact, file: solution/compact.cu, workloads: [half_4m]}
  - {name: histogram/global, exercise: histogram, file: solution/histogram_global.cu, workloads: &grids [surface_4m, coarse_4m]}
  - {name: histogram/private, exercise: histogram, file: solution/histogram.cu, workloads: *grids}
  - {name: tree/divergent, exercise: centroids_block, file: solution/centroids_tree_divergent.cu, workloads: &trees [even_256, large_4m]}
  - {name: tree/conflicting, exercise: centroids_block, file: solution/centroids_tree_conflicting.cu, workloads: *trees}
  - {name: tree/sequential, exercise: centroids_block, file: solution/centroids_tree_sequential.cu, workloads: *trees}
  - {name: tree/shuffles, exercise: centroids_block, file: solution/centroids_block.cu, workloads: *trees}
  - name: centroids/tuned
    exercise: centroids_balanced
    file: tuned/solution/centroids_balanced.cu
    workloads: &all [forum, skewed_60, skewed_64m, tiny_64m, dozens_64m, huge_64m,
                     spread_1, spread_8, spread_64, spread_512, spread_4096, spread_32768, spread_262144]
  - name: centroids/cub
    exercise: centroids_balanced
    file: ../library/reductions/benchmarks/peers/centroids_cub.cu
    workloads: *all
  - name: centroids/thread
    exercise: centroids_warp
    file: solution/centroids_thread.cu
    workloads: &ladder [forum, skewed_60,
                        spread_1, spread_8, spread_64, spread_512, spread_4096, spread_32768, spread_262144]
  - {name: centroids/padded, exercise: centroids_warp, file: solution/centroids_padded.cu, workloads: *ladder}
  - {name: centroids/warp, exercise: centroids_warp, file: solution/centroids_warp.cu, workloads: *ladder}
  - {name: centroids/block, exercise: centroids_block, file: solution/centroids_block.cu, workloads: *ladder}
  - {name: centroids/buckets, exercise: centroids_block, file: solution/centroids_buckets.cu, workloads: *ladder}
  - {name: centroids/balanced, exercise: centroids_balanced, file: solution/centroids_balanced.cu, workloads: *ladder}
  - {name: object_moments/block, exercise: moments, file: solution/moments.cu, workloads: [skewed_16m, one_256k]}
copy_limits:
  - {name: skewed_64m, exercise: centroids_balanced, workload: skewed_64m}
  - {name: tiny_64m, exercise: centroids_balanced, workload: tiny_64m}
  - {name: dozens_64m, exercise: centroids_balanced, workload: dozens_64m}
  - {name: huge_64m, exercise: centroids_balanced, workload: huge_64m}
  - {name: skewed_16m, exercise: moments, workload: skewed_16m}
