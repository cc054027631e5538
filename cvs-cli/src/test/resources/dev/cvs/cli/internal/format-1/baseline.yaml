jobs:
- name: disk
  type: command
  thresholds:
  - metric: seconds
    max: 1.65
- name: fabric
  type: rccl
  thresholds:
  - metric: peak_bus_bw
    min: 306.0
    where:
      ranks_per_node: '8'
