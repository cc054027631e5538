# Rules for Prometheus. Name this file under rule_files. See docs/history.md.
groups:
  - name: cvs
    rules:
      - alert: CvsNodeFailed
        expr: cvs_findings{verdict="FAIL", node!=""} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} failed {{ $labels.test }} with {{ $labels.code }}."
      - alert: CvsRunFailed
        expr: cvs_findings{verdict="FAIL", node=""} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.test }} failed with {{ $labels.code }}, and no node is named."
      - alert: CvsNodeUnchecked
        expr: cvs_node_verdict{verdict="ERROR"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.suite }} cannot check {{ $labels.node }}."
      # Set this to a few times your HealthCheckInterval, or your timer's.
      - alert: CvsGateStopped
        expr: time() - cvs_run_timestamp_seconds > 3600
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.suite }} has not run on {{ $labels.instance }} for an hour."
      - alert: CvsGateVanished
        expr: last_over_time(cvs_run_timestamp_seconds[1d]) unless cvs_run_timestamp_seconds
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} no longer reports {{ $labels.suite }}."
