# Checks and measures this machine. The limits are loose enough for any laptop.
#   ./cvs run examples/suites/quickstart.yaml
name: quickstart
jobs:
  - name: health
    type: health
    timeout: 2m
    config:
      optional: [gpu, kernel-log, rdma]   # a machine that lacks them, or may not read them, gets a warning
      gpu: {idle: false}                  # a desktop uses its GPU
      kernel_log: {since: 1h}
      tolerate: [link-flap]               # and a laptop is unplugged now and then
    thresholds:
      - {metric: memory_total, min: 0.25}

  - name: disk
    type: command
    timeout: 2m
    env: {LC_ALL: C}   # so that dd speaks English
    config:
      run: dd if=/dev/zero of=probe bs=1M count=32 conv=fsync
      metrics:
        - {name: seconds, pattern: 'copied, (\S+) s', unit: s, better: lower}
    thresholds:
      - {metric: seconds, max: 60}

  - name: cpu
    type: command
    needs: health
    timeout: 2m
    env: {LC_ALL: C}
    matrix:
      MIB: [16, 64]
    config:
      run: |
        TIMEFORMAT='hashed in %R s'
        time head -c "${MIB}M" /dev/zero | sha256sum
      metrics:
        - {name: seconds, pattern: 'hashed in (\S+) s', unit: s, better: lower}
    thresholds:
      - {metric: seconds, max: 60}
