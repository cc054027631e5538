# shellcheck shell=bash
# Functions for a script that starts NCCL or RCCL. NcclTransport.java reads what they print.

# nccl_setting NAME: the value that the library would take, from the environment or from its files.
nccl_setting() {
  if [ -n "${!1+set}" ]; then
    echo "${!1}"
  else
    sed -n "s/^$1=//p" "${NCCL_CONF_FILE:-${HOME:-}/.nccl.conf}" "${HOME:-}/.rccl.conf" /etc/{n,r}ccl.conf 2>/dev/null | head -n 1
  fi
}

survey_rdma() {
  local sys=${CVS_SYSROOT:-}/sys net state=none devices ports
  find_rdma
  net=$(nccl_setting NCCL_NET)
  # NCCL_IB_DISABLE does not concern EFA, and is often set beside it.
  if [[ ${net,,} == socket || ${FI_PROVIDER:-} =~ ^(tcp|sockets) ]] ||
    [[ $(nccl_setting NCCL_IB_DISABLE) == [1-9]* && ${FI_PROVIDER:-} != efa ]]; then
    state=off
  elif grep -qs ACTIVE /dev/null "${ports[@]/%//state}"; then
    state=active
  # An InfiniBand card whose driver is not loaded shows only on the bus.
  elif [ ${#devices[@]} -gt 0 ] || grep -qs '^0x0207' "$sys"/bus/pci/devices/*/class; then
    state=down
  fi
  printf '\ncvs-rdma %s\n' "$state"
}

# use_interface HOST: sets interface to the one that leads to the host, and makes it the default of the libraries, whose own
# choice may be a bridge or a BMC's link.
use_interface() {
  interface=$(interface_towards "$1") && [ "$interface" != lo ] || return 1
  [ -n "$(nccl_setting NCCL_SOCKET_IFNAME)" ] || export NCCL_SOCKET_IFNAME="=$interface"
  export GLOO_SOCKET_IFNAME=${GLOO_SOCKET_IFNAME:-$interface}
}

# sift_nccl VERBOSE: prints the first line of each kind that shows a transport. Descriptor 3 gets what the user asked for.
sift_nccl() {
  local line seen='' telling='CCL version|Using network|via (NET/[^/]*|P2P|SHM|direct)|Selected [Pp]rovider|No device found|open libibverbs'
  while IFS= read -r line; do
    [[ -z $1 && $line == *'NCCL INFO '* ]] || printf '%s\n' "$line" >&3
    if [[ $line == *'NCCL INFO '* && $line =~ $telling && $seen != *"<${BASH_REMATCH[0]}>"* ]]; then
      seen+="<${BASH_REMATCH[0]}>"
      printf '%s\n' "$line"
    fi
  done
}

# The library names its transport only at the level INFO, among hundreds of lines for each rank. So it logs into a pipe.
watch_nccl() {
  local level file subsystems verbose='' sink pipe
  level=$(nccl_setting NCCL_DEBUG) file=$(nccl_setting NCCL_DEBUG_FILE) subsystems=$(nccl_setting NCCL_DEBUG_SUBSYS)
  if [[ ${level^^} =~ ^(INFO|ABORT|TRACE)$ ]]; then
    verbose=1
    [[ -z $subsystems || $subsystems == ^* ]] || export NCCL_DEBUG_SUBSYS=$subsystems,INIT
    [[ -n $file && $file != /dev/std* ]] || return 0
  else
    export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT
  fi
  file=${file//%h/${HOSTNAME%%.*}}
  { [[ -n $file && $file != /dev/std* ]] && exec {sink}>"${file//%p/$$}"; } 2>/dev/null || exec {sink}>&1
  exec {pipe}> >(sift_nccl "$verbose" 3>&"$sink")
  # Launchers such as torchrun close the descriptor before they start a rank, so the path leads through this process.
  export NCCL_DEBUG_FILE=/proc/$BASHPID/fd/$pipe
}
