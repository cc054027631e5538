# What healthy hardware has and reaches. The format is in docs/acceptance.md. The first entry that matches counts.
sources:
  accelerators: https://github.com/stas00/ml-engineering/blob/744d01e18b79512572f64a6bbd8b5f4a725203a7/compute/accelerator/README.md
  network: https://github.com/stas00/ml-engineering/blob/744d01e18b79512572f64a6bbd8b5f4a725203a7/network/README.md
  amd-acceptance: https://github.com/ROCm/system-acceptance-docs/tree/23e73127964d71bde4dca3f8390c78eea2943851/docs
  azure-checks: https://github.com/Azure/azurehpc-health-checks/tree/0e0a1ac26a64b32ac4dd7632a529638505d3314a/conf
  sxm-boards: https://github.com/huataihuang/cloud-atlas/blob/master/source/machine_learning/hardware/nvidia_gpu/nvidia_sxm_socket.rst
  a100-40gb: https://huggingface.co/RajBhope/gpu-runtime-predictor/blob/main/gpu_catalog.json
  blackwell: https://glennklockwood.com/garden/processors/B200
  connectx-7: https://docs.nvidia.com/networking/display/connectx7vpiocp3/supported+interfaces
  pci-ids: https://pci-ids.ucw.cz/

gpus:
  # Each of its two dies is a device, so memory and rates are half of the module's. Some servers attach it without PCIe,
  # and only one die tells the power limit.
  - name: MI250X
    match: MI250X
    per_board: [8, 16]
    memory_gb: 64
    matmul: {peak: 191}
    memory: {peak: 1640, attainable: 1200}
    all_reduce: {peak: 350, attainable: 125}
    sources: [accelerators, network, amd-acceptance, azure-checks]
  - name: MI300X
    match: MI300X
    per_board: [8]
    memory_gb: 192
    power_w: 750
    pcie_width: 16
    pcie_speed: 32
    links: 7
    matmul: {peak: 1300, attainable: 668}
    memory: {peak: 5300, attainable: 4177}
    all_reduce: {peak: 448, attainable: 312}
    sources: [accelerators, network, amd-acceptance]
  - name: MI325X
    match: MI325X
    per_board: [8]
    memory_gb: 256
    power_w: 1000
    pcie_width: 16
    pcie_speed: 32
    links: 7
    matmul: {peak: 1300, attainable: 784}
    memory: {peak: 6000}
    all_reduce: {peak: 448}
    sources: [accelerators, network, amd-acceptance]
  - name: MI355X
    match: MI355X
    per_board: [8]
    memory_gb: 288
    power_w: 1400
    pcie_width: 16
    pcie_speed: 32
    links: 7
    matmul: {peak: 2500, attainable: 1565}
    memory: {peak: 8000}
    all_reduce: {peak: 535, attainable: 350}
    sources: [accelerators, network, amd-acceptance]
  - name: A100 PCIe 40GB
    match: A100-PCIE-40GB
    memory_gb: 40
    matmul: {peak: 312, attainable: 252}
    memory: {peak: 1555}
    sources: [accelerators, a100-40gb]
  - name: A100 PCIe 80GB
    match: A100 80GB PCIe
    memory_gb: 80
    power_w: 300
    matmul: {peak: 312, attainable: 252}
    memory: {peak: 1940}
    sources: [accelerators]
  - name: A100 SXM 40GB
    match: A100-SXM4-40GB
    per_board: [4, 8]
    memory_gb: 40
    power_w: 400
    pcie_width: 16
    links: 12
    matmul: {peak: 312, attainable: 271}
    memory: {peak: 1555}
    all_reduce: {peak: 300, attainable: 234}
    sources: [accelerators, network, sxm-boards, a100-40gb]
  - name: A100 SXM 80GB
    match: A100-SXM4-80GB
    per_board: [4, 8]
    memory_gb: 80
    power_w: 400
    pcie_width: 16
    links: 12
    matmul: {peak: 312, attainable: 271}
    memory: {peak: 2000}
    all_reduce: {peak: 300, attainable: 234}
    sources: [accelerators, network, sxm-boards]
  - name: H100 PCIe
    match: H100 PCIe
    memory_gb: 80
    matmul: {peak: 756}
    memory: {peak: 2000}
    sources: [accelerators]
  - name: H100 SXM
    match: H100 80GB HBM3
    per_board: [4, 8]
    memory_gb: 80
    power_w: 700
    pcie_width: 16
    links: 18
    matmul: {peak: 989, attainable: 794}
    memory: {peak: 3350}
    all_reduce: {peak: 450, attainable: 367}
    sources: [accelerators, network, sxm-boards]
  - name: H200 SXM
    match: 'NVIDIA H200$'
    per_board: [4, 8]
    memory_gb: 141
    power_w: 700
    pcie_width: 16
    links: 18
    matmul: {peak: 989, attainable: 794}
    memory: {peak: 4800}
    all_reduce: {peak: 450, attainable: 367}
    sources: [accelerators, network, sxm-boards]
  - name: GB200
    match: 'NVIDIA GB200$'
    per_board: [2, 4]
    memory_gb: 186
    power_w: 1200
    links: 18
    matmul: {peak: 2500, attainable: 1822}
    memory: {peak: 8000}
    all_reduce: {peak: 900}
    sources: [accelerators, network, blackwell]
  - name: B200
    match: 'NVIDIA B200$'
    per_board: [8]
    memory_gb: 180
    power_w: 1000
    pcie_width: 16
    links: 18
    matmul: {peak: 2250, attainable: 1745}
    memory: {peak: 8000}
    all_reduce: {peak: 900, attainable: 682}
    sources: [accelerators, network, blackwell]

# A NIC's model is its PCI vendor and device, and then its board id.
nics:
  - {name: ConnectX-6, match: '^15b3:101b', rate_gbps: 200, sources: [pci-ids, network]}
  - {name: ConnectX-7 NDR200, match: '^15b3:1021 MT_0000000844', rate_gbps: 200, sources: [pci-ids, connectx-7]}
  - {name: ConnectX-7, match: '^15b3:1021', rate_gbps: 400, sources: [pci-ids, network]}
  - {name: ConnectX-8, match: '^15b3:1023', rate_gbps: 800, sources: [pci-ids, network]}
  - {name: Pollara 400, match: '^1dd8:1002', rate_gbps: 400, sources: [pci-ids, network]}
  - {name: Broadcom BCM57508, match: '^14e4:1750', rate_gbps: 200, sources: [pci-ids]}
  - {name: Broadcom BCM57608, match: '^14e4:1760', rate_gbps: 400, sources: [amd-acceptance]}
