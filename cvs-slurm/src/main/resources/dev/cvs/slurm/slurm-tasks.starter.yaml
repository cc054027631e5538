# Runs independent tasks as a Slurm job array, each in a container. Run it on a login node.
# 'cvs list slurm-tasks' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: slurm-tasks
jobs:
  - type: slurm-tasks
    timeout: 2d
    config:
      # The nodes must share these paths.
      tasks: ~/farm/tasks  # one sub-folder for each task
      archive: ~/farm/image.tar.gz  # as 'docker save' writes it
      results: ~/farm/results
      concurrency: 8
      slurm: {partition: gpu, gpus_per_node: 8, time_limit: 4h}
      # To leave out the tasks that have passed already:
      # failed_only: true
