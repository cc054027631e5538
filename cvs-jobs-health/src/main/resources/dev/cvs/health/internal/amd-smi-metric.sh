# shellcheck shell=bash
# All metrics run to a megabyte, but versions differ in their options. That of ROCm 6.2 refuses one with exit status 0.
need amd-smi
for newer in --throttle ''; do
  if some=$(amd-smi metric --temperature --mem-usage --power --pcie --ecc --xgmi-err $newer --json) && [[ $some == *'"gpu"'* ]]; then
    echo "$some"
    exit
  fi
done
exec amd-smi metric --json
