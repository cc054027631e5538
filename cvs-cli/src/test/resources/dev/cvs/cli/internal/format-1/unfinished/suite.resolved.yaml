name: unfinished
jobs:
- name: first
  type: command
  timeout: 1h
  config:
    run: exit 1
    run_on: all
- name: second
  type: command
  timeout: 1h
  config:
    run: echo again
    run_on: all
