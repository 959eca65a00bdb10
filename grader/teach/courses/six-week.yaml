# Six weeks, from the CPU to a fast ICP. Copy this file and make it yours.
#   week 1: 00 and 01    week 2: 02    week 3: 03    week 4: 04    week 5: 07    week 6: the report and the talk
format: 1
name: GPU programming with point clouds, in six weeks
stages: [00, 01, 02, 03, 04, 07]
# edition: 2               # adds the exercises that came after 1.0.0
# card: H100               # speed is marked only on a card whose name holds this

exercises_weight: 70
columns:
  - {name: report, out_of: 20}
  - {name: talk, out_of: 10}
