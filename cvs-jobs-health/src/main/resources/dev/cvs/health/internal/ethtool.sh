# shellcheck shell=bash
# Argument: an expression for the counters to send. The interfaces are those in CVS_NICS, or those of the RDMA devices,
# or else all that have hardware. One that is down is read too.
shopt -s nullglob
root=${CVS_SYSROOT:-}
IFS=', ' read -ra names <<<"${CVS_NICS:-}"
if [ ${#names[@]} = 0 ]; then
  paths=("$root"/sys/class/infiniband/*/device/net/*)
  if [ ${#paths[@]} = 0 ]; then
    paths=("$root"/sys/class/net/*/device)
    paths=("${paths[@]%/device}")
  fi
  names=("${paths[@]##*/}")
fi
seen=' '
for name in "${names[@]}"; do
  [[ $seen != *" $name "* ]] || continue
  seen+="$name "
  need ethtool
  if ! counters=$(ethtool -S "$name" 2>&1); then
    case $counters in
      *'no stats available'* | *'not supported'*) counters= ;;
      *'No such device'*)
        [ -z "${CVS_NICS:-}" ] || echo "absent=$name"
        continue
        ;;
      *) echo "$name: $counters" >&2 && exit 1 ;;
    esac
  fi
  printf 'device=%s\nNIC statistics:\n' "$name"
  grep -iE -- "$1" <<<"$counters"
  if read -r downs <"$root/sys/class/net/$name/carrier_down_count"; then echo "carrier_down_count: $downs"; fi 2>/dev/null
done
exit 0
