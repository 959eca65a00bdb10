- name: no_second_barrier
  verdict: race
  edits: [{replace: "right[k][x]; __syncthreads();", with: "right[k][x];"}]
- name: skips_partial_tile
  verdict: wrong_answer
  says: partial tile
  edits: [{replace: "first < inner; first +=", with: "first + kTile <= inner; first +="}]
- name: leaves_before_loading
  verdict: divergent_barrier
  edits: [{replace: "float sum = 0;", with: "if (row >= features.rows || column >= weights.columns) return; float sum = 0;"}]
- name: rows_along_y
  verdict: cuda_error
  edits:
    - {replace: "blockIdx.x * kTile + y", with: "blockIdx.y * kTile + y"}
    - {replace: "blockIdx.y * kTile + x", with: "blockIdx.x * kTile + x"}
    - {replace: "<<<blocks,", with: "<<<dim3(blocks.y, blocks.x),"}
- {name: lazy_no_tiles, verdict: technique_not_used, from: solution/gemm_naive.cu}
- name: lazy_only_one_tile
  verdict: technique_not_used
  edits:
    - replace: sum += left[y][k] * right[k][x];
      with: |
        if (first + k < inner && column < weights.columns) {
          sum += left[y][k] * weights.values[(first + k) * weights.columns + column];
        }
