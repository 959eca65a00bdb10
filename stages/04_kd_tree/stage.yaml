format: 1
title: The kd-tree
exercises:
  - name: kd_tree
    language: cuda
    points: 8
    workload: surface_1m
    speed_points: 6
    previous: solution/host_stack.cu
    technique:
      case: search_alone
      rules:  # a tree reads a few kilobytes a query; comparing every pair reads a hundred, from one memory or the other
        - count: global_load_bytes
          per: problem_bytes
          at_most: 24
          otherwise: &prune A query should read a small part of the targets. Skip each node that cannot beat the best so
            far, and go to the nearer child first, so that the best so far is soon a good one.
        - count: shared_load_bytes
          per: problem_bytes
          at_most: 24
          otherwise: *prune
        - count: load_bytes
          grows_from: search_a_few  # 16 times the targets cost a tree less than twice as much
          at_most: 6
          otherwise: &grows The search's work grows with the number of targets, as if it compared every pair. A tree
            skips most of them, and so grows with their logarithm.
    hints:
      - Keep the host's builder at first. Give each thread an int stack[32] that holds node 1, and loop until it is empty.
      - Pop a node. If its box is no closer than the best so far, skip it. If it is a leaf, try its points. Otherwise push
        the further child and then the nearer one.
      - Start the best distance at nextafterf(max_distance2, INFINITY) and compare with <. A target exactly on the radius
        then counts, and a heap of duplicates is skipped after the first of them. Report point.index, not the slot.
      - To drop the stack, keep a bit for each level that says whether the sibling, node ^ 1, is still to be visited. Shift
        a 1 in on the way down. To go on, climb to the lowest set bit (__ffs), clear it, and cross to the sibling.
      - To sort the queries, let a first kernel take each down to a leaf. Sort (leaf, query) with context.sort_pairs. Thread
        t then answers query order[t], and writes to index[order[t]].
      - To build on the GPU, go a level at a time. If each node of a level owns span slots, slot s belongs to node s / span.
        Sort by a 64-bit key with that node in the high half, and the coordinate along the node's axis in the low half.
      - A float's bits sort as it does once you flip all of them for a negative one, and only the sign bit otherwise. After
        the last sort, fit the leaves' boxes, and then each level's from its children's, in a launch of its own.
  - name: knn
    language: cuda
    points: 6
    workload: surface_256k_k20
    speed_points: 2
    technique:
      case: sparse_queries
      rules:
        - count: global_load_bytes
          per: problem_bytes
          at_most: 12
          otherwise: &prune_k A query should read a small part of the targets. Skip each node that cannot beat the furthest
            of the k best so far.
        - count: shared_load_bytes
          per: problem_bytes
          at_most: 12
          otherwise: *prune_k
        - {count: load_bytes, grows_from: few_targets, at_most: 6, otherwise: *grows}
    hints:
      - The walk is that of 04/kd_tree. Only the bound changes, to the distance of the furthest of the k best so far.
      - Start with k stand-ins, of index -1 and just beyond max_distance2. The list is then always full, and a point that
        beats the bound always replaces the furthest.
      - The simplest list is the query's own row of the output, kept sorted by shifting. Get that right first.
      - A heap with the furthest on top replaces it in log k steps. Taking the top k times at the end sorts it.
      - In shared memory, put place p of thread t at p * blockDim.x + t. Size the block so that its heaps fit in 48 KB.
benchmarks:
  - name: kd_tree/tuned
    exercise: kd_tree
    file: tuned/solution/kd_tree.cu
    workloads: [surface_4k, surface_16k, surface_64k, surface_1m, surface_10m, search_1m, uniform_1m, duplicates_1m,
                outlier_1m]
  - {name: kd_tree/host_stack, exercise: kd_tree, file: solution/host_stack.cu, workloads: [surface_1m, search_1m]}
  - {name: kd_tree/stack_free, exercise: kd_tree, file: solution/stack_free.cu, workloads: [search_1m]}
  - {name: kd_tree/sorted_queries, exercise: kd_tree, file: solution/sorted_queries.cu, workloads: [search_1m]}
  - {name: kd_tree/one_sort, exercise: kd_tree, file: solution/one_sort.cu, workloads: [surface_1m, search_1m]}
  - {name: kd_tree/axes_in_turn, exercise: kd_tree, file: solution/axes_in_turn.cu, workloads: [surface_1m, search_1m]}
  - name: kd_tree/gpu_built
    exercise: kd_tree
    file: solution/kd_tree.cu
    workloads: [surface_4k, surface_16k, surface_64k, surface_1m, search_1m]
  - {name: knn/heap, exercise: knn, file: solution/knn.cu, workloads: &both [surface_256k_k20, uniform_16k_k512]}
  - {name: knn/tuned, exercise: knn, file: tuned/solution/knn.cu, workloads: *both}
