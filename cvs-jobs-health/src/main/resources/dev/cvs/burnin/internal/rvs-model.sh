# shellcheck shell=bash disable=SC2034
# Defines find_model LISTING, which takes the output of rvs -g and sets:
#   model         RVS's name for the GPUs, "mixed", or nothing if it is not known
#   folders       RVS's folders that suit them, the best first
#   partition     such as NPS4/CPX, or nothing for whole GPUs
#   known_to_rvs  1 if rvs -r finds the model's folder too

find_model() {
  local first ids id address device watts parts compute
  first=$(grep -m 1 -F 'GPU[' <<<"$1")
  address=${first%% *}
  device=${CVS_SYSROOT:-}/sys/bus/pci/devices/${address%.*}.0
  ids=$(sed -n 's/.*(Device \([0-9][0-9]*\)).*/\1/p' <<<"$1" | sort -u)
  printf -v id %x "${ids%%$'\n'*}"

  # The name comes from a list on the node, which calls any newer GPU "AMD Radeon Graphics". Second ids are virtual functions.
  case $id in
    738c | 738e) model=MI100 ;;
    740f) model=MI210 ;;
    7408 | 740c) model=MI250X ;;
    74a0) model=MI300A ;;
    74a1 | 74b5) model=MI300X ;;
    74a9 | 74bd) model=MI300X-HF ;;
    74a2 | 74b6) model=MI308X ;;
    74a8) model=MI308X-HF ;;
    74a5 | 74b9) model=MI325X ;;
    75a0 | 75b0) model=MI350X ;;
    75a3 | 75b3) model=MI355X ;;
    75c1) model=MI450X ;;
    75a8)
      watts=$(cat "$device"/hwmon/*/power1_cap_max /dev/null 2>/dev/null)
      if [[ $watts =~ ^[0-9]+$ ]] && ((watts >= 550000000)); then model=MI350P-600W; else model=MI350P-450W; fi
      ;;
    73a? | 73bf) model=nv21 ;;
    744? | 745e) model=nv31 ;;
    746? | 747?) model=nv32 ;;
    7550) if [[ $first == *GRE* ]]; then model=RX9070GRE; else model=RX9070; fi ;;
    7551) if [[ $first == *R9600D* ]]; then model=R9600D; else model=gfx1201; fi ;;
    7590) model=RX9060 ;;
    *) if [[ ${first^^} =~ MI[0-9]+[A-Z]* ]]; then model=${BASH_REMATCH[0]}; else model=; fi ;;
  esac
  [[ $ids != *$'\n'* ]] || model=mixed
  folders=()
  [ -z "$model" ] || folders=("$model" "${model%-HF}")
  known_to_rvs=
  [[ $id != 7[45]a? && $id != 75c1 ]] || known_to_rvs=1

  # Where sysfs is hidden, partitions still show as functions of one PCI device.
  compute=$(cat "$device/current_compute_partition" 2>/dev/null)
  if [[ -z $compute && $model == MI[34]* ]]; then
    parts=$(grep -cF "${address%.*}." <<<"$1")
    case $parts in 0 | 1) compute=SPX ;; 2) compute=DPX ;; 4) compute=QPX ;; *) compute=CPX ;; esac
  fi
  partition=
  if [[ $compute == [DTQC]PX ]]; then
    partition=$(cat "$device/current_memory_partition" 2>/dev/null)
    partition+=${partition:+/}$compute
  fi
}
