# shellcheck shell=bash

# is_given PATTERN MPIRUN: whether the user or the site sets a parameter of Open MPI whose name matches.
is_given() {
  local mpirun
  mpirun=$(readlink -f "$(command -v "$2")")
  [[ "${!OMPI_MCA_*} ${!PRTE_MCA_*} " =~ MCA_$1\  ]] ||
    grep -qsE "^\s*$1\s*=" {"${mpirun%/bin/*}/etc",/etc/openmpi*,"${HOME:-}"/.{openmpi,prte}}/*mca-params*.conf
}

# choose_interface HOST MPIRUN: sets interface, and fails unless that is now Open MPI's too. Open MPI refuses a list of
# interfaces to include beside one to exclude, so any list that the site or the user has is left alone.
choose_interface() {
  use_interface "$1" && ! is_given '[a-z_]*if_(in|ex)clude' "$2" || return 1
  # shellcheck disable=SC2154
  export OMPI_MCA_btl_tcp_if_include=$interface
}

# spare_rails MPIRUN: the benchmark needs MPI only to set up. Open MPI's own RDMA transports send between rails, and abort
# where those are not joined.
spare_rails() {
  is_given btl "$1" || export OMPI_MCA_btl=^openib,ofi,uct
}
