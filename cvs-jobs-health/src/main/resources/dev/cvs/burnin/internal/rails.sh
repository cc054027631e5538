# shellcheck shell=bash
# Arguments: none, rocm or cuda, and the programs. Prints the RDMA ports, and the GPUs in the order of their numbers.
tool=
memory=$1 root=${CVS_SYSROOT:-}
shift
find_tool timeout
for program; do find_tool "$program"; done
"$tool" --version 2>&1 </dev/null | sed -n 's/^Version: */version /p'
help=$("$tool" --help 2>&1 </dev/null)
[[ $memory == none || $help == *"--use_$memory"* ]] || refuse "$tool was built without --use_$memory"
[[ $help != *"--use_${memory}_dmabuf"* ]] || echo dmabuf

ports=("$root"/sys/class/infiniband/*/ports/*)
[ ${#ports[@]} -gt 0 ] || refuse "there is no RDMA device under /sys/class/infiniband"
for port in "${ports[@]}"; do
  device=${port%/ports/*} state='' cpus=''
  read -r _ state <"$port/state"
  read -r cpus <"$device/device/local_cpulist"
  echo "port ${device##*/} ${port##*/} ${state:-UNKNOWN} ${cpus:--} $(readlink -f "$device/device")"
done 2>/dev/null

gpus=()
if [ "$memory" = cuda ]; then
  gpus=("$root"/sys/bus/pci/drivers/nvidia/*:*)
elif [ "$memory" = rocm ]; then
  # HIP numbers GPUs as the kernel's topology does, which is not the order of their PCI addresses.
  topology=$root/sys/class/kfd/kfd/topology/nodes
  for node in "$topology"/? "$topology"/?? "$topology"/???; do
    minor=$(sed -n 's/^drm_render_minor //p' "$node/properties" 2>/dev/null)
    [ "${minor:-0}" -le 0 ] || gpus+=("$root/sys/class/drm/renderD$minor/device")
  done
fi
[[ $memory == none || ${#gpus[@]} -gt 0 ]] || refuse "there is no GPU for gpu_memory: $memory"
for gpu in "${gpus[@]}"; do echo "gpu $(readlink -f "$gpu")"; done
