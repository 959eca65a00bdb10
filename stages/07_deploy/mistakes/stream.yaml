- name: refills_before_waiting
  verdict: race
  edits: [{replace: "% kSlots]; slot.finish();", with: "% kSlots];"}]
- name: kernel_on_the_default_stream
  verdict: race
  edits: [{replace: ", 0, stream_>>>", with: ">>>"}]
- name: forgets_the_short_batch
  verdict: wrong_answer
  says: never written
  edits: [{replace: "first < sweeps.count", with: "first + batch <= sweeps.count"}]
- {name: lazy_serial, verdict: technique_not_used, from: solution/stream_serial.cu}
- name: lazy_waits_for_each_batch
  verdict: technique_not_used
  edits: [{replace: "smoothed + first * cells);", with: "smoothed + first * cells); slot.finish();"}]
- name: lazy_ordinary_memory
  verdict: technique_not_used
  edits:
    - {replace: "check(cudaMallocHost(&pinned_, bytes));", with: "pinned_ = new float[bytes / sizeof(float)];"}
    - {replace: "cudaFreeHost(pinned_);", with: "delete[] pinned_;"}
