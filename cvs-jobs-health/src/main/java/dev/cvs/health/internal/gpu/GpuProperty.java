package dev.cvs.health.internal.gpu;

import com.google.common.collect.ImmutableList;

/** What we want to know of a GPU, with the paths at which the tools and their formats keep it. */
enum GpuProperty {
    NAME("product_name", "name", "asic_market_name", "market_name", "card_series", "device_name"),
    ADDRESS("pci_bus_id", "pci_pci_bus_id", "bus_bdf", "bdf", "gpu_bdf", "pci_bus"),
    /** The first two are on the label. The others identify a GPU that does not tell that. */
    SERIAL("serial_number", "board_product_serial", "asic_asic_serial", "gpu_uuid", "unique_id"),
    DRIVER("driver_version", "kmd_version", "driver_driver_version"),
    CUDA("cuda_version", "cuda_umd_version"),
    VBIOS("vbios_version", "ifwi_version"),
    CORE_TEMPERATURE("temperature_gpu_current_temp", "temperature_gpu_temp", "temperature_gpu"),
    EDGE_TEMPERATURE("temperature_edge", "edge", "temperature_sensor_edge_c"),
    HOTSPOT_TEMPERATURE("temperature_hotspot", "hotspot", "hotspot_temperature", "temperature_sensor_junction_c"),
    MEMORY_TEMPERATURE(
            "temperature_memory_current_temp",
            "temperature_memory_temp",
            "temperature_memory",
            "temperature_mem",
            "memory_temperature",
            "mem",
            "temperature_sensor_memory_c"),
    POWER(
            "gpu_power_readings_power_draw",
            "gpu_power_readings_average_power_draw",
            "gpu_power_readings_instantaneous_power_draw",
            "gpu_power_readings_instant_power_draw",
            "power_readings_power_draw",
            "power_draw",
            "power_draw_average",
            "power_draw_instant",
            "power_socket_power",
            "power_average_socket_power",
            "socket_power",
            "power_usage",
            "average_graphics_package_power_w",
            "current_socket_graphics_package_power_w"),
    POWER_LIMIT(
            "gpu_power_readings_current_power_limit",
            "power_readings_power_limit",
            "power_limit",
            "limit_socket_power",
            "limit_ppt0_socket_power_limit",
            "max_graphics_package_power_w"),
    MEMORY_TOTAL(
            "fb_memory_usage_total",
            "memory_total",
            "mem_usage_total_vram",
            "total_vram",
            "vram_size",
            "vram_total_memory_b"),
    MEMORY_USED("fb_memory_usage_used", "memory_used", "mem_usage_used_vram", "used_vram", "vram_total_used_memory_b"),
    MEMORY_USED_PERCENT("gpu_memory_allocated_vram"),
    UNCORRECTED_ERRORS(
            "ecc_errors_volatile_double_bit_total",
            "ecc_errors_uncorrected_volatile_total",
            "ecc_total_uncorrectable_count",
            "ecc_total_uncorrectable",
            "ecc_uncorrectable",
            "total_uncorrectable_count"),
    CORRECTED_ERRORS(
            "ecc_errors_volatile_single_bit_total",
            "ecc_errors_corrected_volatile_total",
            "ecc_total_correctable_count",
            "ecc_total_correctable",
            "ecc_correctable",
            "total_correctable_count"),
    LIFETIME_ERRORS("ecc_errors_aggregate_double_bit_total", "ecc_errors_uncorrected_aggregate_total"),
    DEFERRED_ERRORS("ecc_total_deferred_count", "total_deferred_count"),
    PCIE_WIDTH(
            "pci_gpu_link_info_link_width_current",
            "pci_pci_gpu_link_info_link_widths_current_link_width",
            "pcie_link_width_current",
            "pcie_width",
            "pcie_current_width",
            "pcie_link_width_lanes"),
    MAX_PCIE_WIDTH(
            "pci_gpu_link_info_link_width_max",
            "pci_pci_gpu_link_info_link_widths_max_link_width",
            "pcie_link_width_max",
            "bus_max_pcie_width"),
    PCIE_SPEED("pcie_speed", "pcie_current_speed"),
    /** rocm-smi's {@code 1 (16.0GT/s x16)}. */
    PCIE_LEVEL("pcie_clock_level"),
    PCIE_GENERATION(
            "pci_gpu_link_info_pcie_generation_current",
            "pci_pci_gpu_link_info_pcie_gen_current_link_gen",
            "pcie_link_gen_current",
            "pcie_link_gen_gpucurrent"),
    MAX_PCIE_GENERATION(
            "pci_gpu_link_info_pcie_generation_max",
            "pci_pci_gpu_link_info_pcie_gen_max_link_gen",
            "pcie_link_gen_max"),
    PCIE_REPLAYS("pci_replays_since_reset", "pci_replay_counter", "pcie_replay_count"),
    PCIE_RECOVERIES("pcie_l0_to_recovery_count"),
    PCIE_NAKS_SENT("pcie_nak_sent_count"),
    PCIE_NAKS_RECEIVED("pcie_nak_received_count"),
    /** NVLink's recoveries that failed, and its other errors. */
    LINK_FAILURES("link_failures"),
    LINK_ERRORS("link_errors"),
    /** xGMI's rate times its width. */
    LINK_BANDWIDTH("link_metrics_max_bandwidth"),
    MIG("mig_mode_current", "mig_mode_current_mig"),
    COMPUTE_MODE("compute_mode"),
    ECC_MODE("ecc_mode_current", "ecc_mode_current_ecc"),
    COMPUTE_PARTITION("partition_compute_partition", "partition_accelerator_partition", "compute_partition"),
    MEMORY_PARTITION("partition_memory_partition", "memory_partition"),
    POWER_STATE("performance_state", "pstate");

    final ImmutableList<String> paths;

    GpuProperty(String... paths) {
        this.paths = ImmutableList.copyOf(paths);
    }
}
