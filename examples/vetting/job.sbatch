#!/usr/bin/env bash
# Asks for one node more than the work needs, vets them all, and runs the work on good ones.
#   sbatch examples/vetting/job.sbatch examples/vetting/node.yaml ./train
#SBATCH --nodes=4
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
# Without this, Slurm would end the job when the node that was left out dies.
#SBATCH --no-kill
set -euo pipefail

suite=$1
shift
needed=$((SLURM_JOB_NUM_NODES - 1))

# Called once, without srun, it covers the allocation. It ends the job if too few nodes are fit.
cvs vet "$suite" --require "$needed"

# srun takes an argument with a slash for a file, and uses every host in it.
head -n "$needed" "vetted-$SLURM_JOB_ID.txt" >"hosts-$SLURM_JOB_ID.txt"
# The work itself must still end if one of its own nodes dies.
srun --no-kill=off --nodes="$needed" --ntasks="$needed" --nodelist="./hosts-$SLURM_JOB_ID.txt" "$@"
