# shellcheck shell=bash
# Argument: "sensors" or "events". Asks the node's own BMC. The times of events are by the BMC's clock, so that is sent too.
root=${CVS_SYSROOT:-}
if [ ! -e "$root/dev/ipmi0" ] && [ ! -e "$root/dev/ipmi/0" ] && [ ! -e "$root/dev/ipmidev/0" ]; then
  echo "there is no IPMI device" >&2
  exit 127
fi
need ipmitool
if [ "$EUID" != 0 ] && [ -z "${CVS_SUDO:-}" ] && [ ! -w "$root/dev/ipmi0" ]; then
  echo "only root may ask the BMC; set sudo" >&2
  exit 126
fi
export TZ=UTC
if [ "$1" = sensors ]; then
  as_root ipmitool sdr elist
else
  read -r uptime _ <"$root/proc/uptime"
  now=$(as_root ipmitool sel time get) && printf 'uptime=%s\nnow=%s\n' "$uptime" "$now" && as_root ipmitool sel list last 200
fi
