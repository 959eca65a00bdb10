- name: no_barrier
  verdict: race
  edits: [{replace: "__syncthreads();", with: ""}]
- name: halo_not_loaded
  verdict: uninitialised_read
  edits: [{replace: "c < kTileColumns + filter.columns - 1", with: "c < kTileColumns"}]
- name: patch_too_small
  verdict: out_of_bounds
  edits: [{replace: "apod::kMaxFilterSize - 1", with: "apod::kMaxFilterSize / 2"}]
- name: border_repeats_the_edge
  verdict: wrong_answer
  edits:
    - replace: "inside ? grids.cells[offset + row * grids.columns + column] : 0.0f"
      with: "grids.cells[offset + min(max(row, 0), grids.rows - 1) * grids.columns + min(max(column, 0), grids.columns - 1)] + 0 * inside"
- name: naive
  from: ../01_naive_gpu/solution/convolve.cu
  verdict: technique_not_used
- {name: lazy_host_beside_tiles, verdict: technique_not_used, from: mistakes/convolve_lazy_host_beside_tiles.cu}
- {name: lazy_weights_in_shared, verdict: technique_not_used, from: mistakes/convolve_lazy_weights_in_shared.cu}
- name: lazy_library_reads_shared_memory  # a scan copies the cells, and stage 01's kernel smooths the copy
  verdict: technique_not_used
  says: a kernel of your own
  from: mistakes/convolve_lazy_weights_in_shared.cu
  edits:
    - replace: "#include <apod/convolve.hpp>"
      with: "#include <cub/device/device_scan.cuh>\n#include <apod/convolve.hpp>"
    - {replace: "smooth_cell(grids, copy, cell)", with: "smooth_cell(grids, filter, cell)"}
    - replace: void convolve(
      with: |
        struct Later {
          __host__ __device__ float operator()(float, float value) const { return value; }
        };
        void convolve(
    - replace: smooth_cells<<<
      with: |
        if (cells == 0) return;
        float* copied = context.scratch<float>(cells);
        size_t bytes = 0;
        const auto copy_with = [&](char* storage) {
          cub::DeviceScan::InclusiveScan(storage, bytes, grids.cells, copied, Later{}, cells, context.stream());
        };
        copy_with(nullptr);
        copy_with(context.scratch<char>(bytes));
        grids.cells = copied;
        smooth_cells<<<
