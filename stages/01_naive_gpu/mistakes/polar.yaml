- name: launches_on_host_arrays
  verdict: host_pointer
  edits: [{replace: ">>>(device_ranges,", with: ">>>(ranges,"}]
- name: copies_elements_for_bytes
  verdict: wrong_answer
  says: Sizes are in bytes
  edits: [{replace: "cudaMemcpy(y, device_y, bytes,", with: "cudaMemcpy(y, device_y, count / 4 * 4,"}]
- name: ignores_the_launch
  verdict: cuda_error
  edits: [{replace: "status = cudaGetLastError();", with: ""}]
- name: swallows_the_error
  verdict: wrong_answer
  says: you returned cudaSuccess
  edits: [{replace: "return status;", with: "return cudaSuccess;"}]
- name: leaks_after_an_error
  verdict: wrong_answer
  says: still allocated
  edits: [{replace: "status = cudaGetLastError();", with: "status = cudaGetLastError(); if (status) return status;"}]
- name: lazy_first_thread
  verdict: technique_not_used
  edits:
    - replace: const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= count) return;
      with: if (blockIdx.x + threadIdx.x > 0) return; for (int i = 0; i < count; ++i) {
    - {replace: "sinf(angle);", with: "sinf(angle); }"}
- name: lazy_host_computes
  verdict: technique_not_used
  says: The host should only
  edits:
    - {replace: "x[i] = ranges[i] * cosf(angle); y[i] = ranges[i] * sinf(angle);", with: "x[i] = y[i] = ranges[i];"}
    - replace: "for (float* array :"
      with: |
        for (int i = 0; status == cudaSuccess && i < count; ++i) {
          x[i] *= cosf(first_angle + i * step);
          y[i] *= sinf(first_angle + i * step);
        }
        for (float* array :
