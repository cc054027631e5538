# shellcheck shell=bash

# choose_interface HOST MPIRUN: sets interface, and fails unless that is now Open MPI's too. Open MPI refuses a list of
# interfaces to include beside one to exclude, so any list that the site or the user has is left alone.
choose_interface() {
  local mpirun
  use_interface "$1" || return 1
  mpirun=$(readlink -f "$(command -v "$2")")
  [[ ! "${!OMPI_MCA_*} ${!PRTE_MCA_*}" =~ if_(in|ex)clude ]] || return 1
  ! grep -qsE '^[^#]*if_(in|ex)clude' {"${mpirun%/bin/*}/etc",/etc/openmpi*,"${HOME:-}"/.{openmpi,prte}}/*mca-params*.conf || return 1
  # shellcheck disable=SC2154
  export OMPI_MCA_btl_tcp_if_include=$interface
}
