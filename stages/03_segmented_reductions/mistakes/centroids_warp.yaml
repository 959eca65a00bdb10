- name: divides_an_empty_object_by_zero
  verdict: wrong_answer
  edits:
    - replace: max(end - begin, 1)
      with: end - begin
- name: drops_the_last_partial_round
  verdict: wrong_answer
  says: who adds the rest
  edits:
    - replace: i < end; i += kWarpSize
      with: i < begin + (end - begin) / kWarpSize * kWarpSize; i += kWarpSize
- name: sums_in_float
  verdict: wrong_answer
  says: in double
  edits:
    - replace: double x = 0, y = 0, z = 0;
      with: float x = 0, y = 0, z = 0;
- name: lets_every_lane_write
  verdict: write_collision
  edits:
    - replace: if (lane == 0) {
      with: "{"
- name: gives_each_lane_a_stretch
  verdict: technique_not_used
  says: do not coalesce
  edits:
    - replace: for (int i = begin + lane; i < end; i += kWarpSize) {
      with: |
        const int stretch = (end - begin + kWarpSize - 1) / kWarpSize;
        for (int i = begin + lane * stretch; i < min(end, begin + (lane + 1) * stretch); ++i) {
- name: hands_in_the_baseline
  verdict: technique_not_used
  says: One thread reads too much
  from: solution/centroids_thread.cu
  edits: []
- {name: lazy_every_lane_sums_all, verdict: technique_not_used, from: mistakes/centroids_warp_lazy_every_lane_sums_all.cu}
- {name: lazy_shuffles_zeros, verdict: technique_not_used, from: mistakes/centroids_warp_lazy_shuffles_zeros.cu}
- name: lazy_library_reduces  # its warps read as much as if each had an object, since they search the offsets too
  verdict: technique_not_used
  says: a kernel of your own
  from: solution/styles/centroids_balanced_library.cu
  edits:
    - {replace: "#include \"point_sum.cuh\"", with: "#include \"stages/03_segmented_reductions/solution/styles/point_sum.cuh\""}
    - replace: __global__ void divide
      with: |
        struct Owner {
          __host__ __device__ int operator()(int i) const { int k = 0; while (ends[k] <= i) ++k; return k; }
          const int* ends;
        };
        __global__ void divide
    - {replace: "int* labels = context.scratch<int>(points.count);", with: ""}
    - replace: thrust::upper_bound(policy, ends, ends + objects.count, numbers, numbers + points.count, labels);
      with: const auto labels = thrust::make_transform_iterator(numbers, Owner{ends});
