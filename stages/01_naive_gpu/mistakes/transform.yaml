- name: transposed_rotation
  verdict: wrong_answer
  says: transposed
  edits: [{replace: "rotation[row][column]", with: "rotation[column][row]"}]
- name: one_thread_too_many
  verdict: out_of_bounds
  edits: [{replace: i >= points.count, with: i > points.count}]
- name: forgets_the_block
  verdict: write_collision
  edits:
    - {replace: "const int i = blockIdx.x * blockDim.x + threadIdx.x;", with: "const int i = blockIdx.x * blockDim.x + threadIdx.x, j = threadIdx.x;"}
    - {replace: "moved.x[i]", with: "moved.x[j]"}
- name: pose_by_host_pointer
  verdict: host_pointer
  edits:
    - {replace: "move_points(apod::Points points, apod::Pose pose,", with: "move_points(apod::Points points, const apod::Pose* address,"}
    - {replace: "float result[3];", with: "float result[3]; const apod::Pose& pose = *address;"}
    - {replace: ">>>(points, pose, moved)", with: ">>>(points, &pose, moved)"}
- name: reads_on_the_host
  verdict: device_pointer
  edits: [{replace: "if (points.count == 0) return;", with: "if (points.count == 0 || points.x[0] != points.x[0]) return;"}]
- {name: lazy_first_thread, verdict: technique_not_used, from: mistakes/transform_lazy_first_thread.cu}
- {name: lazy_host_then_copy_kernel, verdict: technique_not_used, from: mistakes/transform_lazy_host_then_copy_kernel.cu}
- name: threads_before_blocks
  verdict: cuda_error
  says: the order is <<<blocks, threads>>>
  edits:
    - replace: <<<(points.count + kThreads - 1) / kThreads, kThreads,
      with: <<<kThreads, (points.count + kThreads - 1) / kThreads,
- name: lazy_every_thread_moves_all
  verdict: technique_not_used
  says: depend on only one of them
  edits:
    - replace: const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= points.count) return;
      with: float* const axes[] = {moved.x, moved.y, moved.z}; for (int i = 0; i < points.count; ++i) {
    - replace: moved.x[i] = result[0]; moved.y[i] = result[1]; moved.z[i] = result[2];
      with: for (int row = 0; row < 3; ++row) axes[row][i] = result[row]; }
    - {replace: "(points.count + kThreads - 1) / kThreads, kThreads", with: "1, 64"}
- name: lazy_one_thread_moves_while_all_read_the_count  # and copy one axis, which is too small a share
  verdict: technique_not_used
  says: depend on only one of them
  edits:
    - {replace: "apod::MutablePoints moved) {", with: "apod::MutablePoints moved, const int* count, float* xs) {"}
    - replace: const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= points.count) return;
      with: for (int i = 0; i < *count; ++i) { if (threadIdx.x != 0) continue;
    - {replace: "moved.x[i]", with: "xs[i]"}
    - replace: moved.z[i] = result[2];
      with: |
        moved.z[i] = result[2]; }
        __syncthreads();
        for (int i = threadIdx.x; i < points.count; i += blockDim.x) moved.x[i] = xs[i];
    - replace: move_points<<<(points.count + kThreads - 1) / kThreads, kThreads,
      with: |
        int* count = context.scratch<int>(1);
        cudaMemcpyAsync(count, &points.count, sizeof(int), cudaMemcpyHostToDevice, context.stream());
        move_points<<<1, 128,
    - {replace: "(points, pose, moved);", with: "(points, pose, moved, count, context.scratch<float>(points.count));"}
