# shellcheck shell=bash
# The one task on each node of a lasting step. It runs scripts for as long as its standard input is open.
#
# Every node reads every request:  MODE ID LENGTH FORM ,NODE,NODE,  and then LENGTH bytes.
# All nodes answer on one stream:  ID NODE KIND:DATA
# Slurm keeps a line whole only if it is written at once and is shorter than 1024 bytes.
loader=$1 beat_seconds=$2 token=$3 job_nodes=$4 node=$SLURMD_NODENAME

# Passes output on as it comes. Waiting for the first byte in the shell saves a silent stream any processes.
relay() {
  local byte
  while LC_ALL=C IFS= read -r -d '' -n 1 byte; do
    LC_ALL=C printf '%s %s-byte:%d\n' "$tag" "$1" "'$byte"
    # shellcheck disable=SC2046
    printf "$tag $1:%s\n" $(dd bs=64K count=1 | base64 -w 800)
  done
}

# Passes on the lines of a script that encodes its own output, which is much faster.
# shellcheck disable=SC2317
forward() {
  grep --line-buffered -aH --label="$tag $1" ''
}

# Runs the loader on standard input, and reports its exit code once both its streams have ended.
run() {
  local code
  code=$({ {
    {
      CVS_SLURM_STEP=$token setsid "$BASH" --norc -c "$loader" 2>&4 4>&- 5>&- 6>&-
      echo $? >&6
    } | "$1" out >&5 4>&- 6>&-
  } 4>&1 | relay err >&5 6>&-; } 6>&1)
  echo "$tag exit:$code" >&5
}

# The shell reads a short text by itself; anything else passes through base64, since a variable cannot hold a NUL.
serve() {
  local mode id length form nodes input padding
  while read -r mode id length form nodes; do
    if [ "$form" = text ]; then
      LC_ALL=C IFS= read -r -N "$length" input || return
    elif [[ $nodes == *,"$node",* ]]; then
      input=$(head -c "$length" | base64 -w 0)
      # A step that was given up ends in the middle of a request, which would overwrite what the next step has written.
      padding=${input: -2} padding=${padding//[!=]/}
      [ $((${#input} * 3 / 4 - ${#padding})) -eq "$length" ] || return
    else
      head -c "$length" >/dev/null
    fi
    [[ $nodes == *,"$node",* ]] || continue
    tag="$id $node"
    if [ "$form" = text ]; then
      { printf %s "$input" | run "$mode"; } &
    else
      { printf %s "$input" | base64 -d | run "$mode"; } &
    fi
    disown
    input=
  done
}

beat() {
  trap : TERM
  while kill -0 $$ && echo "0 $node beat:"; do sleep "$beat_seconds"; done
}

# Slurm ends a step's processes with its task, so the task stays for as long as anything that it started does.
linger() {
  local file
  while file=$(grep -lsaF "CVS_SLURM_STEP=$token" /proc/[0-9]*/environ | head -n 1) && [ -n "$file" ]; do
    while grep -qsaF "CVS_SLURM_STEP=$token" "$file"; do sleep 0.5; done
  done
}

for program in setsid dd base64 grep head sleep; do
  command -v $program >/dev/null || { echo "$node lacks $program" >&2 && exit 127; }
done
# A command is no task of this step: MPI libraries and frameworks that saw these would take it for one.
for name in "${!SLURM_@}" "${!SRUN_@}"; do
  [[ $name =~ ^SLURM_(STEP_GPUS|JOB_(ID|USER|UID|GID|ACCOUNT|PARTITION|QOS)|CONF|CONF_SERVER|CLUSTER_NAME|MPI_TYPE|[CG]PUS_ON_NODE)$ ]] || unset "$name"
done
# srun has put the step's nodes here, which would confine an srun of the user's to them.
export SLURM_JOB_NODELIST=$job_nodes
cd "$HOME" 2>/dev/null || cd / || exit
exec 5>&1 2>/dev/null
# When the job is cancelled or runs out of time, the runner has until SIGKILL to clean up through this step.
trap : TERM
# Without job control, whatever runs in the background would ignore SIGINT.
set -m
beat </dev/null &
beater=$!
serve
kill -KILL -- "-$beater"
[ -z "$token" ] || linger
exit 0
