# shellcheck shell=bash
# Arguments: the keys gpu_memory, dmabuf, rdma_cm and gid_index, and the programs. Prints what the programs can do, the RDMA
# ports, and the GPUs in the order of their numbers.
tool=
memory=$1 dmabuf=$2 rdma_cm=$3 gid_index=$4 root=${CVS_SYSROOT:-}
shift 4
find_tool timeout
for program; do find_tool "$program"; done
"$tool" --version 2>&1 </dev/null | sed -n 's/^Version: */version /p'
help=$("$tool" --help 2>&1 </dev/null)
[[ $memory == none || $help == *"--use_$memory"* ]] || refuse "gpu_memory: $tool was built without --use_$memory"
# The --source_ip of older versions cannot be reached, since an option for raw Ethernet has the same name.
[[ $help != *--bind_source_ip* ]] || echo binds

# With ROCm, perftest gives up unless it finds two options of the kernel. Only its newer versions look beyond /boot.
kernel_has_dmabuf() {
  [ "$(grep -csE '^CONFIG_(DMABUF_MOVE_NOTIFY|PCI_P2PDMA)=y' "$root/boot/config-$(uname -r)")" = 2 ] || {
    grep -qa /proc/kallsyms "$tool" && grep -qs ' dma_buf_move_notify' "$root/proc/kallsyms" &&
      grep -qs ' pci_p2pdma' "$root/proc/kallsyms"
  }
}
if [[ $help != *"--use_${memory}_dmabuf"* ]]; then
  [ "$dmabuf" != true ] || refuse "dmabuf: $tool was built without --use_${memory}_dmabuf"
elif [ "$memory" != rocm ] || kernel_has_dmabuf; then
  echo dmabuf
elif [ "$dmabuf" = true ]; then
  refuse "dmabuf: $tool needs CONFIG_DMABUF_MOVE_NOTIFY and CONFIG_PCI_P2PDMA in a readable /boot/config-$(uname -r)"
fi

# address_of PORT: its network interface and IPv4 address. RoCE has them in the GID table; InfiniBand has them on IPoIB.
address_of() {
  local file gid number interface
  for file in "$1"/gids/${gid_index:-*}; do
    if read -r gid <"$file" && [[ $gid =~ ^(0000:){5}ffff:(..)(..):(..)(..)$ ]] && read -r interface <"$1/gid_attrs/ndevs/${file##*/}"; then
      printf '%s %d.%d.%d.%d\n' "$interface" "0x${BASH_REMATCH[2]}" "0x${BASH_REMATCH[3]}" "0x${BASH_REMATCH[4]}" "0x${BASH_REMATCH[5]}"
      return
    fi
  done
  [ -z "$gid_index" ] || ! grep -q Ethernet "$1/link_layer" || return
  for file in "${1%/ports/*}"/device/net/*; do
    interface=${file##*/}
    if read -r number <"$file/dev_port" && [ $((number + 1)) = "${1##*/}" ] &&
      [[ $(PATH+=:/usr/sbin:/sbin ip -4 addr show dev "$interface") =~ inet\ ([0-9.]+) ]]; then
      echo "$interface ${BASH_REMATCH[1]}"
      return
    fi
  done
  return 1
}

ports=()
find_rdma
[ ${#ports[@]} -gt 0 ] || refuse "there is no RDMA device under /sys/class/infiniband"
for port in "${ports[@]}"; do
  device=${port%/ports/*} state='' cpus=''
  name="${device##*/} ${port##*/}"
  read -r _ state <"$port/state"
  read -r cpus <"$device/device/local_cpulist"
  echo "port $name ${state:-UNKNOWN} ${cpus:--} $(readlink -f "$device/device")"
  if [[ -n $gid_index && -d $port/gids ]] && ! grep -qvE '^(fe80:)?[0:]*$' "$port/gids/$gid_index"; then
    echo "unfit $name has no GID at gid_index $gid_index"
  elif [ "$rdma_cm" = true ]; then
    if address=$(address_of "$port"); then
      echo "address $name $address"
    else
      echo "unfit $name has no IPv4 address${gid_index:+ at gid_index $gid_index}, which rdma_cm needs"
    fi
  fi
done 2>/dev/null

[ "$memory" = none ] || gpu_paths "$memory" | sed 's/^/gpu /' | grep . || refuse "there is no GPU for gpu_memory: $memory"
