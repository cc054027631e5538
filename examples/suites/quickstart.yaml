# Measures this machine with tools that every Linux has. The limits are loose enough for any laptop.
#   ./cvs run examples/suites/quickstart.yaml
name: quickstart
jobs:
  - name: memory
    type: command
    timeout: 30s
    config:
      run: grep -E '^Mem(Total|Available):' /proc/meminfo
      metrics:
        - {name: total, pattern: '^MemTotal: +(\d+) kB', unit: KiB, better: higher}
        - {name: available, pattern: '^MemAvailable: +(\d+) kB', unit: KiB, better: higher}
    thresholds:
      - {metric: available, min: 65536}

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
    needs: memory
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
