# shellcheck shell=bash
# Prints what the node should have: the GPUs that Slurm has configured, and a fabric manager for its NVSwitches.
# It also prints the other jobs that Slurm runs there.
root=${CVS_SYSROOT:-} jobs=""
if [ -n "${SLURMD_NODENAME:-}" ] && hash scontrol 2>/dev/null; then
  node=$(timeout 5 scontrol -o show node "$SLURMD_NODENAME" 2>/dev/null) || echo slurm=silent
  [[ ! $node =~ \ Gres=([^ ]+) ]] || echo "gres=${BASH_REMATCH[1]}"
fi
# Other jobs may hold the GPUs. The controller knows them all; over SSH, the node shows those that have a step here.
if [ -n "${SLURMD_NODENAME:-}" ] && hash squeue 2>/dev/null; then
  jobs=$(timeout 5 squeue -h -a -w "$SLURMD_NODENAME" -t running,completing,suspended -o %A 2>/dev/null) || jobs=unknown
elif [ -d "$root/etc/slurm" ] || [ -d "$root/run/slurm" ]; then
  # shellcheck disable=SC2013
  for name in $(grep -lsx slurmstepd "$root"/proc/[0-9]*/comm); do
    # One in a nested namespace belongs to another node.
    grep -qsE '^NSpid:\s+[0-9]+\s+[0-9]' "${name%comm}status" || jobs+=" $(grep -aoE '\[[0-9]+' "${name%comm}cmdline")"
  done
fi
for job in ${jobs//[/}; do
  [ "$job" = "${SLURM_JOB_ID:-}" ] || echo "job=$job"
done
# Only where systemd is the first process are all the host's processes in sight.
if compgen -G "$root/proc/driver/nvidia-nvswitch/devices/*" >/dev/null && grep -qsx systemd "$root/proc/1/comm"; then
  grep -qsx nv-fabricmanage "$root"/proc/[0-9]*/comm || echo fabric-manager=missing
fi
exit 0
