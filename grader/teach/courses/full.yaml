# A twelve-week term, from the CPU to Tensor Cores. Copy this file and make it yours.
#   week 1: 00    week 2: 01    week 3: 02    weeks 4 and 5: 03    week 6: 04    weeks 7 and 8: 05    week 9: 06
#   weeks 10 and 11: 07    week 12: the report and the talk
format: 1
name: GPU programming with point clouds
stages: [00, 01, 02, 03, 04, 05, 06, 07]
# edition: 2               # adds the exercises that came after 1.0.0
# card: H100               # speed is marked only on a card whose name holds this

exercises_weight: 70
columns:
  - {name: report, out_of: 20}
  - {name: talk, out_of: 10}
