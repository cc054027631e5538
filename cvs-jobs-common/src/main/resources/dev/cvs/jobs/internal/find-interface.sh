# shellcheck shell=bash
# Defines interface_towards HOST, which prints the network interface that leads to the host, or fails. It reads /proc, since
# images seldom have ip(8).

interface_towards() (
  # Connecting a UDP socket resolves the name and chooses a route, but sends nothing.
  { exec {socket}<>"/dev/udp/$1/9"; } 2>/dev/null || exit 1
  inode=$(readlink "/proc/$BASHPID/fd/$socket")
  while read -r _ own other _ _ _ _ _ _ number _; do
    [ "socket:[$number]" != "$inode" ] || break
  done < <(cat /proc/net/udp /proc/net/udp6 2>/dev/null)
  own=${own%:*} other=${other%:*} found=''
  if [ "${#other}" = 32 ]; then
    # The table of sockets has each 32-bit word in the machine's little-endian order.
    address=''
    for ((at = 0; at < 32; at += 8)); do address+=${own:at+6:2}${own:at+4:2}${own:at+2:2}${own:at:2}; done
    while read -r listed _ _ _ _ name; do
      [ "$listed" != "${address,,}" ] || found=$name
    done </proc/net/if_inet6
  elif [ "${other:6}" = 7F ]; then
    found=lo
  elif [ -n "$other" ]; then
    # Routes of one length are listed in order of preference.
    longest=-1
    while read -r name network _ _ _ _ _ mask _; do
      if [[ $mask =~ ^[0-9A-F]{8}$ ]] && (((16#$other & 16#$mask) == 16#$network && 16#$mask > longest)); then
        found=$name longest=$((16#$mask))
      fi
    done </proc/net/route
  fi
  [ -n "$found" ] && echo "$found"
)
