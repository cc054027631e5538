# shellcheck shell=bash
# Argument: a GID index. Prints the RDMA ports from sysfs as ibstat would, and where each GPU is in the PCIe tree.
show() {
  value=
  read -r value <"$2"
  echo "$1: $value"
} 2>/dev/null

shopt -s nullglob
devices=()
find_rdma
for device in "${devices[@]}"; do
  ports=("$device"/ports/*)
  echo "CA '${device##*/}'"
  echo " Number of ports: ${#ports[@]}"
  show ' Firmware version' "$device/fw_ver"
  show ' CA type' "$device/board_id"
  [ -n "$value" ] || show ' CA type' "$device/device/device"
  show ' System image GUID' "$device/sys_image_guid"
  if { read -r vendor <"$device/device/vendor" && read -r value <"$device/device/device"; } 2>/dev/null; then
    echo " PCI id: ${vendor#0x}:${value#0x}"
  fi
  show ' PCIe speed' "$device/device/current_link_speed"
  show ' PCIe width' "$device/device/current_link_width"
  cd -P "$device/device" 2>/dev/null && echo " PCI path: $PWD"
  for port in "${ports[@]}"; do
    echo " Port ${port##*/}:"
    show '  State' "$port/state"
    show '  Physical state' "$port/phys_state"
    show '  Rate' "$port/rate"
    show "  GID $1" "$port/gids/$1"
    # An entry that is not empty or link-local comes from an address of the port's interface.
    addressed=0
    for gid in "$port"/gids/[0-9]; do
      read -r value <"$gid" && [[ $value != fe80:* && $value == *[1-9a-f]* ]] && addressed=1 && break
    done 2>/dev/null
    echo "  Addressed: $addressed"
    show '  Link layer' "$port/link_layer"
  done
done
# A container may hide sysfs and still have the tools.
if [ -z "${device:-}" ]; then
  if command -v ibstat >/dev/null; then ibstat; elif command -v rdma >/dev/null; then rdma link; fi
fi
gpu_paths all | while read -r gpu; do echo "gpu=$gpu"; done
exit 0
