# shellcheck shell=bash
# The GPUs and RDMA ports that the kernel shows.

# gpu_paths cuda|rocm|all: prints the place of each GPU in the PCI tree; those of one vendor in the order of their numbers.
gpu_paths() {
  local sys=${CVS_SYSROOT:-}/sys driver drivers=(nvidia) gpu minor
  if [ "$1" != rocm ]; then
    [ "$1" = cuda ] || drivers+=(amdgpu)
    for driver in "${drivers[@]}"; do
      for gpu in "$sys/bus/pci/drivers/$driver"/*:*; do (cd -P "$gpu" 2>/dev/null && pwd); done
    done
  else
    # HIP numbers GPUs as the kernel's topology does, which is not the order of their PCI addresses.
    for gpu in "$sys"/class/kfd/kfd/topology/nodes/{?,??,???}; do
      minor=$(sed -n 's/^drm_render_minor //p' "$gpu/properties" 2>/dev/null)
      [ "${minor:-0}" -le 0 ] || readlink -m "$sys/class/drm/renderD$minor/device"
    done
  fi
}

# Sets devices and ports to the folders of the RDMA devices and of their ports.
find_rdma() {
  local folder
  devices=() ports=()
  for folder in "${CVS_SYSROOT:-}"/sys/class/infiniband/*; do [ ! -e "$folder" ] || devices+=("$folder"); done
  for folder in "${CVS_SYSROOT:-}"/sys/class/infiniband/*/ports/*; do [ ! -e "$folder" ] || ports+=("$folder"); done
}
