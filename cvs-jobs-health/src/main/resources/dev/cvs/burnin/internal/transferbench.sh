# shellcheck shell=bash
# The preset a2a leaves out GPUs that only PCIe joins, which is right if they have lost their links, and not if they never had any.
only_cards() {
  local gpus=("${CVS_SYSROOT:-}"/sys/bus/pci/drivers/amdgpu/*:*) gpu
  for gpu in "${gpus[@]}"; do
    [ ! -e "$gpu/xgmi_hive_info" ] || return 1
    # From MI250 to MI450X, these come only as modules on a board that links them.
    case $(cat "$gpu/device" 2>/dev/null) in '' | 0x740[8c] | 0x74[ab]? | 0x75[ab][03] | 0x75c?) return 1 ;; esac
  done
  [ ${#gpus[@]} -gt 1 ]
}

if only_cards; then export A2A_DIRECT=${A2A_DIRECT:-0}; fi
