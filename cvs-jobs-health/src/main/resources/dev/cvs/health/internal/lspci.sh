# shellcheck shell=bash
# The lines of lspci -vv that are judged. Only root sees them, so nobody else needs to wait for it.
need lspci
if [ "$EUID" != 0 ] && [ -z "${CVS_SUDO:-}" ] && [ -z "${CVS_SYSROOT:-}" ]; then
  echo "lspci shows ACS only to root; set sudo" >&2
  exit 126
fi
set -o pipefail
# The first line below a heading is kept, so that no device looks cut short.
as_root lspci -D -vv | awk '/^[0-9a-f]/ || first || /(Bus|LnkCap|LnkSta|ACSCtl|DevSta|UESta|CESta):/ { print }
  { first = /^[0-9a-f]/ }'
