format: 1
title: Shared-memory tiling
exercises:
  - name: nearest
    points: 6
    speed_points: 4
    workload: surface_64k
    previous: 01/nearest
    technique:
      case: round
      rules:
        - count: global_load_bytes
          per: problem_operations
          beyond: partial_tile  # 33 queries, for which the idle blocks of a fixed grid fetch as much
          at_most: 0.4  # a thread that fetches every target for itself makes it 1.5
          otherwise: Each thread still fetches the targets from global memory for itself. A block should fetch a tile of them once.
        - count: shared_load_bytes
          per: problem_operations
          at_least: 0.04
          otherwise: The search hardly reads shared memory. The threads of a block should all search one tile that lies there.
        - count: exchanged_bytes
          per: problem_operations
          at_least: 0.04
          otherwise: &own_tile It is a library's kernel that reads shared memory. Fetch the tile, and use it, in a kernel of your own.
    hints:
      - Make the tile as long as the block. Then thread t loads target first + t, and the outer loop steps first by the tile's length.
      - The last tile is usually partial. Load only targets that exist, and search only min(tile, targets.count - first) entries.
      - You need two barriers, one after loading and one after searching. Every thread must reach both, so a thread without a query may not return early.
      - For speed, keep a target as one float4, so that it takes one read, and put "#pragma unroll 16" before the inner loop.
  - name: convolve
    points: 6
    speed_points: 4
    workload: sweeps_5x5
    previous: 01/convolve
    technique:
      case: scan
      rules:
        - count: global_load_bytes.grids.cells
          per: problem_bytes
          at_most: 5  # a tile of 8 x 8 makes it up to 4, and a thread that fetches its 25 cells for itself 12
          otherwise: Each cell is still fetched from global memory by every output that needs it. A block should fetch its patch once.
        - count: shared_load_bytes
          per: problem_bytes
          at_least: 1
          otherwise: The filter's loop hardly reads shared memory. It should take its cells from the block's patch.
        - {count: exchanged_bytes, per: problem_bytes, at_least: 1, otherwise: *own_tile}
    hints:
      - A tile of R x C outputs needs R + filter.rows - 1 rows and C + filter.columns - 1 columns of cells. Size the array for the largest filter.
      - The patch has more cells than the block has threads, so load it in two loops that step by the block's height and width.
      - Patch cell (r, c) is grid cell (top + r - filter.rows / 2, left + c - filter.columns / 2). Store 0 where that is outside the grid.
      - Threads whose output lies outside the grid still load. They leave after the barrier, not before it.
      - For speed, let a thread compute about eight outputs, so that each weight and each step of the loops serves them all.
  - name: gemm
    edition: 2
    points: 5
    speed_points: 2
    workload: wide_layer
    previous: solution/gemm_naive.cu
    technique:
      case: round
      rules:
        - count: global_load_bytes
          per: problem_operations
          at_most: 0.75  # tiles of 8 make it 0.5, a tile of only one matrix 2, and none 4
          otherwise: Threads still fetch their own rows or columns from global memory. A block should fetch a tile of each matrix once.
        - count: shared_load_bytes
          per: problem_operations
          at_least: 0.1
          otherwise: The products hardly read shared memory. Take their factors from the block's tiles.
        - {count: exchanged_bytes, per: problem_operations, at_least: 0.1, otherwise: *own_tile}
    hints:
      - Thread (y, x) of a block has the output at row top + y and column left + x. Keep its sum in a register for the whole kernel.
      - At the step that starts at `first`, that thread fetches features(row, first + x) and weights(first + y, column).
      - Each of the two fetches has a test of its own, and stores 0 if it fails. A thread with no output may still have an element to fetch.
      - Number the tiles of rows along the grid's x, which alone goes past 65,535. Keep threadIdx.x on the columns, so that reads coalesce.
benchmarks:
  - {name: gemm/naive, exercise: gemm, file: solution/gemm_naive.cu, workloads: &layers [wide_layer, narrow_layer]}
  - {name: gemm/tiled, exercise: gemm, file: solution/gemm.cu, workloads: *layers}
  - {name: gemm/registers, exercise: gemm, file: solution/gemm_registers.cu, workloads: *layers}
  - {name: nearest/tiled, exercise: nearest, file: solution/nearest.cu, workloads: [surface_64k]}
  - {name: nearest/registers, exercise: nearest, file: solution/nearest_registers.cu, workloads: [surface_64k]}
  - {name: nearest/tuned, exercise: nearest, file: tuned/solution/nearest.cu, workloads: [surface_16k, surface_64k, clusters_64k]}
  - {name: convolve/tiled, exercise: convolve, file: solution/convolve.cu, workloads: &scans [scans_3x3, scans_5x5, scans_9x9]}
  - {name: convolve/unrolled, exercise: convolve, file: solution/convolve_unrolled.cu, workloads: *scans}
  - {name: convolve/tuned, exercise: convolve, file: tuned/solution/convolve.cu, workloads: *scans}
copy_limits:
  - {name: scans, exercise: convolve, workload: scans_5x5}
