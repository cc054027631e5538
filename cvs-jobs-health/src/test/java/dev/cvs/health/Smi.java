package dev.cvs.health;

/** Small outputs in the vendors' formats. */
final class Smi {
    private Smi() {}

    /** {@code nvidia-smi -q} for GPUs at these temperatures. */
    static String nvidia(int... temperatures) {
        StringBuilder text =
                new StringBuilder("==============NVSMI LOG==============\n\nDriver Version : 570.1\nAttached GPUs : "
                        + temperatures.length + "\n");
        for (int i = 0; i < temperatures.length; i++) {
            text.append("""
                    GPU 00000000:1%d:00.0
                        Product Name : Test GPU
                        GPU Recovery Action : None
                        PCI
                            GPU Link Info
                                PCIe Generation
                                    Max : 5
                                    Current : 5
                                Link Width
                                    Max : 16x
                                    Current : 16x
                            Replays Since Reset : 0
                        Performance State : P0
                        Clocks Event Reasons
                            SW Power Cap : Not Active
                            HW Slowdown : Not Active
                        FB Memory Usage
                            Total : 1000 MiB
                            Used : 1 MiB
                        ECC Errors
                            Volatile
                                DRAM Correctable : 0
                                DRAM Uncorrectable : 0
                        Remapped Rows
                            Correctable Error : 0
                            Pending : No
                            Remapping Failure Occurred : No
                        Temperature
                            GPU Current Temp : %d C
                        Processes : None

                    """.formatted(i, temperatures[i]));
        }
        return text.toString();
    }

    /** A stand-in for amd-smi with one GPU in two partitions. */
    static String amd(int hotspot, int uncorrectable, String processes, String pendingPages) {
        return """
                case $1 in
                static) echo '{"gpu_data": [{"gpu": 0, "asic": {"market_name": "Instinct T"}, "bus": {"bdf": "0000:05:00.0"}},
                  {"gpu": 1, "asic": {"market_name": "Instinct T"}, "bus": {"bdf": "0000:05:00.1"}}]}' ;;
                metric) [ "$2" = --json ] || { echo 'unknown option'; exit 2; }
                  echo 'WARNING: a word before the document'
                  echo '[{"gpu": 0, "temperature": {"edge": "N/A", "hotspot": {"value": %d, "unit": "C"}},
                  "ecc": {"total_uncorrectable_count": %d}}, {"gpu": 1, "temperature": {"hotspot": "N/A"}}]' ;;
                process) echo '[{"gpu": 0, "process_list": [{"process_info": "No running processes detected"}]},
                  {"gpu": 1, "process_list": [%s]}]' ;;
                xgmi) echo '[{"gpu": 0, "link_status": "N/A"}]' ;;
                bad-pages) echo '[{"gpu": 0, "retired": "No bad pages found.", "pending": %s}]' ;;
                firmware) echo '[{"gpu": 0, "fw_list": [{"fw_id": "RLC", "fw_version": "65"}, {"fw_id": "PM", "fw_version": "1"}]}]' ;;
                esac
                """.formatted(hotspot, uncorrectable, processes, pendingPages);
    }

    static String healthyAmd() {
        return amd(40, 0, "", "[]");
    }
}
