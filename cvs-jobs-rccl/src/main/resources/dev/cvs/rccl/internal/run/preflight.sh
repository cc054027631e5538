# shellcheck shell=bash
# The checks before a launch. Preflight.java reads the lines that start with "cvs-".

answer() {
  printf '\ncvs-%s\n' "$*"
}

# check COLLECTIVE PROGRAM. Running the program to ask would start MPI and touch the GPUs, so its text is searched instead.
check() {
  local path flag=none
  path=$(command -v "$2")
  [ -x "$path" ] || refuse "$2 is missing or not executable; set tests_dir"
  if grep -qa rccl_output_file "$path"; then flag=-X; elif grep -qa -e --output_format "$path"; then flag=-x; fi
  answer rccl "$1" "$flag"
}

# sysfs may show another network namespace.
need_interface() {
  local name
  while IFS=': ' read -r name _; do [ "$name" != "${1%%:*}" ] || return 0; done </proc/net/dev
  refuse "tcp_interface: there is no interface $1"
}

# NCCL would go on without it.
need_hca() {
  local device=${CVS_SYSROOT:-}/sys/class/infiniband/${1%:*}
  [[ -d $device && ($1 != *:* || -d $device/ports/${1#*:}) ]] || refuse "hcas: there is no RDMA device $1"
}
