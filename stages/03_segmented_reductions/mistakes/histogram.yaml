- name: plain_add_in_shared_memory
  verdict: race
  edits: [{replace: "atomicAdd(&own[voxel], 1);", with: "++own[voxel];"}]
- name: counts_outside_points
  verdict: out_of_bounds
  edits: [{replace: "if (voxel >= 0) atomicAdd", with: atomicAdd}]
- name: adds_a_voxel_a_thread
  verdict: wrong_answer
  says: every voxel of every block
  edits: [{replace: "v < voxels; v += kThreads) { if", with: "v < min(voxels, kThreads); v += kThreads) { if"}]
- {name: lazy_global_atomics, verdict: technique_not_used, from: solution/histogram_global.cu}
- name: lazy_copy_of_a_few_points
  verdict: technique_not_used
  edits:
    - replace: if (voxel >= 0) atomicAdd(&own[voxel], 1);
      with: if (voxel >= 0 && i < 32) atomicAdd(&own[voxel], 1); else if (voxel >= 0) atomicAdd(&counts[voxel], 1);
