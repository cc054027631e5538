# Kernel-tuning tasks, each in a container on a node of its own. Run it on a login node, with paths that the nodes share.
#   ./cvs run examples/suites/slurm-tasks.yaml
name: tuning
jobs:
  - name: tuning
    type: slurm-tasks
    timeout: 2d
    config:
      tasks: ~/tuning/tasks
      archive: ~/tuning/image.tar.gz
      results: ~/tuning/results
      concurrency: 8
      slurm: {partition: gpu, gpus_per_node: 8, time_limit: 4h}
