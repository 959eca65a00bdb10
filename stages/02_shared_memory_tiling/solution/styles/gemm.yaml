- {name: registers, from: solution/gemm_registers.cu}
- name: textbook
  edits:
    - {replace: "kTile = 16", with: "kTile = 8"}
    - {replace: "float sum = 0;", with: "double sum = 0;"}
    - {replace: ", 0, context.stream()>>>", with: ">>>"}
- {name: library, from: solution/styles/gemm_library.cu}
- {name: odd_launch, from: solution/styles/gemm_odd_launch.cu}
