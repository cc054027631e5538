#!/bin/bash
# Slurm's HealthCheckProgram. It drains a faulty node, and returns one that has been repaired.
# Slurm sets no PATH.
self=$(/usr/bin/readlink -f "$0")
exec /bin/bash "${self%/*}/gate.sh" health
