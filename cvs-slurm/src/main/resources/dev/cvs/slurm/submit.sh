# shellcheck shell=bash
# Runs after cancel.sh. Submits the script on standard input and prints the job's number. The job is put off until its log folder exists, since
# that is named after the number. It is not held instead, because Slurm accepts a held job that no node could ever run.
# Options are given here too, because the user's SBATCH_ variables outrank directives.
work=$1 logs=$2 pattern=$3 then=$4 receipt=$5
shift 5

fail() {
  echo "$1" >&2
  exit 1
}

# After a dropped link this script may be sent again, and must not queue the job twice.
if [ -n "$receipt" ] && [ -s "$receipt" ]; then exec cat "$receipt"; fi
command -v sbatch >/dev/null || { echo 'sbatch: command not found' >&2 && exit 127; }
CDPATH='' cd "$work" 2>/dev/null || fail "the working folder $work does not exist on $HOSTNAME"
[[ $logs == /* ]] || logs=$PWD/$logs
[[ $logs != *\\* ]] || fail "Slurm cannot log to $logs, because of the backslash"
mkdir -p "$logs" || exit

# The new job inherits this environment, which must not describe a job that we may be running in.
for name in "${!SLURM_@}"; do
  [[ $name =~ ^SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT|MPI_TYPE)$ ]] || unset "$name"
done
unset SBATCH_WAIT SBATCH_ARRAY_INX SBATCH_ERROR CVS_{JOB_ID,PROCESS_ID,WORK_DIR,NODE,NODE_RANK,NODES,HEAD}

# Slurm may accept the job although its answer never arrives here, so the job carries a mark by which it is found.
mark=cvs-$HOSTNAME-$$-$RANDOM
trap 'cvs_cancel $(squeue --me --noheader --format="%F %k" 2>/dev/null | grep -F " $mark" | cut -d " " -f 1)' EXIT
said=$(sbatch --parsable --comment="$mark" --begin=now+1hour --chdir="$PWD" --output="${logs//%/%%}/$pattern" "$@") || exit
job=${said##*$'\n'}
job=${job%%;*}
[[ $job =~ ^[0-9]+$ ]] || fail "sbatch printed '$said' instead of a job's number"

# From here on, no failure may leave the job in the queue.
trap 'cvs_cancel "$job" || exit 1' EXIT
mkdir -p "$logs/$job" || exit
if [ "$then" = release ]; then
  # Slurm may already have cancelled it, for a dependency that can no longer be met.
  said=$(scontrol update JobId="$job" StartTime=now 2>&1) || [[ $said =~ already\ finished|no\ longer\ pending ]] || fail "$said"
  fi
[ -z "$receipt" ] || echo "$job" >"$receipt" || exit
[ "$then" != release ] || trap - EXIT
printf '\n%s\n' "$job"
