- name: built_on_the_host_with_a_stack
  from: solution/host_stack.cu
  edits: []
- name: last_of_equal_targets
  from: solution/stack_free.cu
  edits:
    - replace: nextafterf(max_distance2, INFINITY)
      with: max_distance2
    - replace: box.distance2_to(query) < bound
      with: box.distance2_to(query) <= bound
    - replace: candidate < bound
      with: candidate <= bound
- name: another_summation_order
  from: solution/sorted_queries.cu
  edits:
    - replace: const float candidate = point.distance2_to(query);
      with: |
        const float dx = query.x - point.x, dy = query.y - point.y, dz = query.z - point.z;
        const float candidate = dz * dz + dy * dy + dx * dx;
- {name: library, from: solution/styles/kd_tree_library.cu}
- {name: odd_launch, from: solution/styles/kd_tree_odd_launch.cu}
- {name: textbook, from: solution/styles/kd_tree_textbook.cu}
- {name: one_sort, from: solution/one_sort.cu}
- {name: axes_in_turn, from: solution/axes_in_turn.cu}
