# shellcheck shell=bash
# Argument: "paths" to add their links and the bridges above them. Prints the GPUs and NICs in sysfs as lspci -vv would.
# It needs no root.
value() {
  value=
  read -r value <"$1"
} 2>/dev/null

link() {
  value "$2_link_speed" && speed=${value%% *} && value "$2_link_width" && echo " $1: Speed ${speed}GT/s, Width x$value"
}

errors() {
  while read -r name count; do
    [[ $name != TOTAL_* || $count == 0 ]] || echo " $1: $count"
  done <"$2"
} 2>/dev/null

describe() {
  value uevent
  [[ $value == DRIVER=* ]] && driver=${value#*=} || driver=none
  value class
  case $value in
    0x0207*) kind='Infiniband controller' ;;
    0x02*) kind='Ethernet controller' ;;
    0x0300*) kind='VGA compatible controller' ;;
    0x03*) kind='3D controller' ;;
    0x1200*) kind='Processing accelerators' ;;
    *) kind='PCI bridge' ;;
  esac
  value vendor
  case $value:$driver in
    0x10de:*) vendor=NVIDIA ;;
    0x1002:*) vendor='Advanced Micro Devices, Inc. [AMD/ATI]' ;;
    0x15b3:*) vendor=Mellanox ;;
    0x1dd8:*) vendor=Pensando ;;
    *:bnxt_en) vendor='Broadcom NetXtreme-E' ;;
    *) vendor=$value ;;
  esac
  value device
  echo "${PWD##*/} $kind: $vendor $value"
  if [ "$1" = paths ]; then
    value secondary_bus_number && printf ' Bus: secondary=%02x\n' "$value"
    link LnkCap max && link LnkSta current
    errors Fatal aer_dev_fatal
    errors NonFatal aer_dev_nonfatal
  fi
  echo " Kernel driver in use: $driver"
}

shopt -s nullglob
declare -A shown
folders=("${CVS_SYSROOT:-}"/sys/bus/pci/devices/*)
for folder in "${folders[@]}"; do
  value "$folder/class"
  # A virtual function beside its physical one is no further device.
  [[ ($value == 0x0[23]* || $value == 0x1200*) && ! -e $folder/physfn ]] || continue
  cd -P "$folder" || continue
  while [ -e class ] && [ -z "${shown[$PWD]:-}" ]; do
    shown[$PWD]=1
    describe "$1"
    [ "$1" = paths ] || break
    cd .. || break
  done
done
if [ ${#folders[@]} = 0 ] && [ "$1" != paths ]; then lspci -D 2>/dev/null; fi
exit 0
