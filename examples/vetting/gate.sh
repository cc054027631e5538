#!/usr/bin/env bash
# The gate that Slurm runs on each node, through prolog.sh, epilog.sh and healthcheck.sh. See docs/guides/gate-slurm-jobs.md.
#   gate.sh prolog | epilog | health | self-test
# It runs as root, so it runs and reads nothing that a job supplies.
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/rocm/bin:/usr/local/cuda/bin
here=$(dirname "$(readlink -f "$0")")

# /etc/cvs/gate.conf may change these, and PATH and JAVA_HOME.
cvs=$here/../../bin/cvs
[ -e "$cvs" ] || cvs=$here/../../cvs
suite=$here/node.yaml
evidence=/var/log/cvs
metrics=/var/lib/prometheus/node-exporter/cvs-gate.prom
max_drain=10%
# Slurm kills a HealthCheckProgram after a minute.
seconds=45
# shellcheck disable=SC1091
[ ! -e /etc/cvs/gate.conf ] || source /etc/cvs/gate.conf

node=${SLURMD_NODENAME:-$(hostname -s)}

# vet OPTION...: sets said and status.
vet() {
  local options=(--out "$evidence")
  [ ! -d "${metrics%/*}" ] || options+=(--metrics "$metrics")
  said=$(SLURM_SCRIPT_CONTEXT=prolog_slurmd SLURMD_NODENAME=$node RUNTIME_DIRECTORY=/run \
    timeout --kill-after=10 "$seconds" "$cvs" vet "$suite" "${options[@]}" "$@" 2>&1)
  status=$?
  [ "$status" = 0 ] && ! grep -qx "Vetted: $node" <<<"$said" && status=3
  [ "$status" = 0 ] || logger -t cvs-gate <<<"$said"
}

# Whether cvs came to a verdict. A JVM that cannot start exits with 1 too.
worked() {
  [[ $status == [013] ]] && grep -qxE "(Vetted|Cordon): $node" <<<"$said"
}

# What went wrong, in one line.
trouble() {
  if [[ $status == 124 || $status == 137 ]]; then
    echo "the gate took more than ${seconds}s, so the node was not checked"
  else
    echo "the gate is broken, not the node: ${said%%$'\n'*}"
  fi
}

# The reason for a node that cvs has not drained itself. A fault that it had found goes first, and no later pass undoes that.
reason() {
  local fault
  if fault=$(grep -m1 -oP "^\\Q$node\\E: FAIL: \\K.*" <<<"$said"); then
    plain <<<"$fault"
  else
    echo "$(trouble | plain) [gate!]"
  fi
}
plain() { tr '[]"' "()'" | cut -c -200; }

case ${1:-} in
  prolog)
    # Slurm drains every node whose prolog fails, so a cap would only cost the reason.
    vet --drain-unchecked --max-drain 100%
    [ "$status" != 0 ] || exit 0
    if [ "$(sinfo -h -a -N -n "$node" -o %E | head -n 1)" = none ]; then
      scontrol update NodeName="$node" State=DRAIN Reason="cvs: $(reason)"
    fi
    exit 1
    ;;
  # These two exit with 0, or Slurm would drain past the cap. A node that they could not check meets the next prolog.
  epilog) vet --drain --max-drain "$max_drain" ;;
  health) vet --drain --max-drain "$max_drain" --undrain ;;
  self-test)
    # Slurm gives its scripts hardly any environment.
    [ -n "${2:-}" ] || exec env -i SLURMD_NODENAME="${SLURMD_NODENAME:-}" ${SLURM_CONF:+"SLURM_CONF=$SLURM_CONF"} "$0" self-test bare
    problems=()
    [ "$UID" = 0 ] || problems+=("run the self-test as root, as Slurm runs the gate")
    for script in prolog epilog healthcheck; do
      [ -x "$here/$script.sh" ] || problems+=("$here/$script.sh is not executable")
    done
    [ -n "$(sinfo -h -a -N -n "$node" -o %N)" ] || problems+=("Slurm does not answer, or has no node $node; set SLURMD_NODENAME")
    vet
    echo "$said"
    if ! worked; then
      problems+=("$(trouble)")
    elif [ "$status" != 0 ]; then
      problems+=("the gate works, but it would refuse jobs on this node, for the reasons above")
    fi
    [ -L "$evidence/$node" ] || problems+=("no evidence was kept in $evidence")
    [ ${#problems[@]} = 0 ] || { printf 'Self-test failed: %s\n' "${problems[@]}" && exit 1; }
    echo "The gate works, and took ${SECONDS}s."
    ;;
  *) echo "usage: $0 prolog | epilog | health | self-test" >&2 && exit 2 ;;
esac
exit 0
