#!/bin/bash
# Slurm's Prolog, with PrologFlags=Alloc. No job starts on a node that has not passed.
# Slurm sets no PATH.
self=$(/usr/bin/readlink -f "$0")
exec /bin/bash "${self%/*}/gate.sh" prolog
