format: 1
title: Deploy
exercises:
  - name: point_to_plane
    language: cuda
    points: 4
    workload: pairs_1m
    speed_points: 2
    technique:
      case: round
      rules:
        - count: global_atomics
          per: problem_operations
          beyond: far_from_origin  # 64 pairs, on which a grid of a fixed size makes as many atomics
          at_most: 0.05
          otherwise: Nearly every pair goes to global memory by atomics. Add up at least a warp's pairs first, as in stage 03.
    hints:
      - Skip a pair whose index is negative, with continue and not return. The target and the normal are both looked up
        through that index; the source and the weight are not.
      - With p = s - pivot, the Jacobian is (p.y * n.z - p.z * n.y, p.z * n.x - p.x * n.z,
        p.x * n.y - p.y * n.x, n.x, n.y, n.z). For the residual, subtract t - s before you multiply by n.
      - The matrix is symmetric, so a thread needs 21 + 6 sums. Loop with b from a to 5, and unroll both loops so that
        the arrays stay in registers.
      - Sum each of the 27 over the warp with shuffles. Lane 0 then adds it to *system with atomicAdd, in both halves of
        the matrix. Set *system to zero first, with cudaMemsetAsync.
      - For speed, launch fewer threads and give each 16 pairs or so. The shuffles and atomics are then paid less often.
  - name: reject_outliers
    language: cuda
    points: 4
    workload: matches_1m
    speed_points: 2
    technique: {case: round}
    hints:
      - Leave trimming for last. A match is kept if distance2 <= max_distance2 and distance2 is not infinite.
      - Trimming only lowers that limit, to the keep-th smallest distance2. If keep >= count there is nothing to do.
      - A float that is not negative orders as its bits do. Copy __float_as_uint(distance2[i]) into scratch memory, and
        let context.sort_pairs rank the copies. It needs values too, and separate arrays for its output.
      - The limit is __uint_as_float(sorted[keep - 1]). Let the kernel read it, so that the host need not wait.
      - To beat the sort, count the values by their top 11 bits, find the bin that holds the keep-th, and repeat inside it.
  - name: stream
    edition: 2
    points: 5
    workload: sweeps_2k
    previous: solution/stream_serial.cu
    technique:
      case: round  # 12 batches
      rules:
        - count: overlapped_copy_bytes
          per: problem_bytes
          at_least: 0.3  # overlapping one direction of the two makes it nearly 0.5
          otherwise: The copies cannot run while a kernel does. They need pinned memory, another stream than that kernel's,
            and no wait by the host in between.
    hints:
      - Get it right with one slot first. Fill its pinned memory, queue both copies and the kernel on its stream, wait, and empty it.
      - cudaMemcpyAsync and the launch each take the stream as their last argument. Work on one stream needs no other ordering.
      - Now let batch b use slot b % 3, and move the wait to just before a slot is used again. A slot must remember where its result belongs.
      - The last batch may be short, and after the loop up to three batches are still under way.
      - For speed, queue the memcpy out of pinned memory with cudaLaunchHostFunc. Give it a pointer to the slot.
  - name: icp
    problem: registration
    language: cuda
    points: 6
    workload: surface_64k
    speed_points: 6
    technique: {case: same_points}
    hints:
      - Get it right first with what you have. Brute-force nearest, normals from the targets within about 0.6 of
        max_distance, your point_to_plane, and apod::solve on the host pass every case.
      - Motion::advance expects a step that turns about the pose's translation. So s - pivot is just rotation * s.
      - Point-to-plane needs about five iterations. Stop once step.angle() + step.shift() is below max_distance / 200,
        and report that nothing was found if apod::solve fails.
      - No partner is further than max_distance. In a grid of cells of that side, built once by a counting sort, a query
        looks at 27 cells. Let the grid wrap round, since a stray may be a million away. Or bring your kd-tree.
      - Fuse moving, matching and summing into one kernel. Then sort the source by cell, so that a warp reads the same
        cells, and start each search from the last iteration's match.
      - What is left is waiting. apod::solve and Motion also work in a kernel, so the pose need never visit the host.
benchmarks:
  - {name: stream/serial, exercise: stream, file: solution/stream_serial.cu, workloads: [sweeps_2k]}
  - {name: stream/slots, exercise: stream, file: solution/stream.cu, workloads: [sweeps_2k]}
  - {name: stream/registered, exercise: stream, file: solution/styles/stream_textbook.cu, workloads: [sweeps_2k]}
  - {name: point_to_plane/teaching, exercise: point_to_plane, file: solution/point_to_plane.cu, workloads: [pairs_1m]}
  - {name: point_to_plane/tuned, exercise: point_to_plane, file: tuned/solution/point_to_plane.cu, workloads: [pairs_1m]}
  - {name: reject_outliers/sort, exercise: reject_outliers, file: solution/reject_outliers.cu, workloads: [matches_1m]}
  - {name: reject_outliers/tuned, exercise: reject_outliers, file: tuned/solution/reject_outliers.cu, workloads: [matches_1m]}
  - {name: icp/grid, exercise: icp, file: solution/icp.cu, workloads: [surface_64k]}
  - {name: icp/tuned, exercise: icp, file: tuned/solution/icp.cu, workloads: [surface_64k]}
copy_limits:
  - {name: pairs_1m, exercise: point_to_plane, workload: pairs_1m}
  - {name: matches_1m, exercise: reject_outliers, workload: matches_1m}
