# The checks that cvs-check.timer runs. Without a scheduler to ask, it cannot know whether the GPUs should be idle.
name: timer
jobs:
  - type: health
    timeout: 2m
    config:
      optional: [rdma]
      gpu: {idle: false}
