# shellcheck shell=bash
# Prints what the node should have: the GPUs that Slurm has configured, and a fabric manager for its NVSwitches.
root=${CVS_SYSROOT:-}
if [ -n "${SLURMD_NODENAME:-}" ] && [[ $(timeout 5 scontrol -o show node "$SLURMD_NODENAME" 2>/dev/null) =~ \ Gres=([^ ]+) ]]; then
  echo "gres=${BASH_REMATCH[1]}"
fi
# Only where systemd is the first process are all the host's processes in sight.
if compgen -G "$root/proc/driver/nvidia-nvswitch/devices/*" >/dev/null && grep -qsx systemd "$root/proc/1/comm"; then
  grep -qsx nv-fabricmanage "$root"/proc/[0-9]*/comm || echo fabric-manager=missing
fi
exit 0
