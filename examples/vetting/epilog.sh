#!/bin/bash
# Slurm's Epilog. It drains a node that a job has left faulty.
# Slurm sets no PATH.
self=$(/usr/bin/readlink -f "$0")
exec /bin/bash "${self%/*}/gate.sh" epilog
