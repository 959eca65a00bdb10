format: 1
title: A naive GPU port
exercises:
  - name: polar
    edition: 2
    points: 3
    workload: beams_4m
    technique:
      case: round
      rules:
        - count: host_to_device_bytes
          per: problem_bytes
          at_least: 0.3
          otherwise: &copy Allocate with cudaMalloc, and move the arrays with cudaMemcpy.
        - {count: device_to_host_bytes, per: problem_bytes, at_least: 0.6, otherwise: *copy}
        - count: host_accesses
          per: problem_bytes
          beyond: small_blocks
          at_most: 0.05  # a loop over the beams makes it 0.08 for each array that it touches
          otherwise: The host should only allocate, copy with cudaMemcpy and launch. Leave every loop over the beams to the kernel.
    hints:
      - Start from the primer's program. You need three arrays on the device, of count * sizeof(float) bytes each.
      - Copy the ranges in before the launch, and x and y out after it. The destination comes first in cudaMemcpy.
      - Keep one cudaError_t, and take each step only while it is cudaSuccess. Set it from cudaGetLastError() after the launch.
      - Start the device pointers as nullptr, and free all three at the end, whatever happened. Freeing nullptr does nothing.
  - name: transform
    points: 3
    speed_points: 1
    workload: cube_4m
    previous: reference
    technique: {case: round}
    hints:
      - A kernel's body is the body of the CPU's loop. The loop's index is blockIdx.x * blockDim.x + threadIdx.x.
      - The number of blocks is (count + threads - 1) / threads. The last block has threads to spare, and they must leave at once.
      - Return before the launch when there are no points. A launch of no blocks is an error.
  - name: nearest
    points: 4
    speed_points: 2
    workload: surface_64k
    previous: reference
    technique: {case: round}
    hints:
      - Give each query a thread. The loop over targets from stage 00 moves into the kernel unchanged.
      - Copy the query's coordinates, and keep the best so far, in local variables. Write to index and distance2 once, at the end.
      - Round the number of blocks up, let spare threads leave, and launch nothing for no queries.
  - name: moments
    points: 4
    speed_points: 1
    workload: pairs_256k
    previous: reference
    technique: {case: round}
    hints:
      - Zero the sums first, with cudaMemsetAsync(sums, 0, sizeof(apod::Moments), context.stream()). Do so even for no points.
      - Test matches.index[i] for a negative value before you use it to read the target.
      - Two threads that run sums->count += 1 together can both read the old value. atomicAdd(&sums->count, 1.0) cannot.
  - name: convolve
    points: 4
    speed_points: 2
    workload: sweeps_5x5
    previous: reference
    technique: {case: round}
    hints:
      - Number the cells of the whole batch from 0. Then column = cell % columns, row = cell / columns % rows, and grid = cell / columns / rows.
      - Weight (i, j) meets the cell at row + i - filter.rows / 2 and column + j - filter.columns / 2.
      - Test the row and the column separately. A column past the end is still inside the array, but it is the next row's.
benchmarks:
  - {name: nearest/naive, exercise: nearest, file: solution/nearest.cu, workloads: [surface_64k]}
  - {name: convolve/naive, exercise: convolve, file: solution/convolve.cu, workloads: [scans_3x3, scans_5x5, scans_9x9]}
  - {name: transform/naive, exercise: transform, file: solution/transform.cu, workloads: [cube_4m]}
  - {name: moments/atomic, exercise: moments, file: solution/moments.cu, workloads: [pairs_256k]}
  - {name: moments/tuned, exercise: moments, file: tuned/solution/moments.cu, workloads: [pairs_256k]}
copy_limits:
  - {name: cube_4m, exercise: transform, workload: cube_4m}
