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
