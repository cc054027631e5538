package dev.cvs.burnin.internal.transferbench;

import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells TransferBench's error messages apart. The presets a2a and p2p print them without a tag, and a2a may then exit with 0. */
public final class TransferBenchErrors {
    private static final Pattern ERROR = Pattern.compile("\\[ERROR]|^Transfer \\d++:|^(?:HIP|HSA) Error"
            + "|^Encountered (?:HIP|HSA|IbVerbs) |^Unable to |^Unexpected |^\\[(?:general|data|gfx|dma|nic)\\.\\w++] "
            + "|^[CG]PU index must be|were not on NUMA node|^\\[WARN] healthcheck preset");
    private static final Pattern WRONG_DATA = Pattern.compile("(?i)mismatch|does not match|Unexpected output");
    private static final Pattern BROKEN = Pattern.compile("(?i)illegal (?:memory access|instruction)|launch failure"
            + "|ECC error|uncorrectable|MEMORY_(?:FAULT|APERTURE)|HSA_STATUS_ERROR_EXCEPTION|work completion");
    private static final Pattern HOST_MEMORY =
            Pattern.compile("Unable to collect page|Unexpected page status|were not on NUMA node|set CPU to NUMA");
    private static final Pattern MEMORY = Pattern.compile("(?i)out of memory|OUT_OF_RESOURCES|Unable to allocate");
    private static final Pattern BUILD =
            Pattern.compile("invalid device function|no kernel image|no ROCm-capable device");
    private static final Pattern PEERS = Pattern.compile("Unable to enable peer|(?i:large ?BAR)");
    private static final Pattern SYSTEM = Pattern.compile("healthcheck preset|requires at least|detect closest CPU");
    private static final Pattern SETTING = Pattern.compile(
            "\\bmust\\b|Cannot (?:use|execute|perform)|deprecated|not (?:supported|available)|Unable to (?:use|parse)|can only be");

    private TransferBenchErrors() {}

    static boolean isError(String text) {
        return ERROR.matcher(text).find();
    }

    /** The finding for an error that is evidence against the hardware, even without any result. */
    public static Optional<Finding> fault(String error, LogLine line) {
        boolean wrongData = WRONG_DATA.matcher(error).find();
        return wrongData || BROKEN.matcher(error).find()
                ? Optional.of(Finding.fail(wrongData ? "wrong-values" : "transfer-failed", ToolReader.quote(line))
                        .shownBy(line))
                : Optional.empty();
    }

    /** The finding for an error that comes of how the node or the job is set up. The key holds TransferBench's settings. */
    public static Optional<Finding> setUp(String error, String key, LogLine line) {
        String cause;
        if (HOST_MEMORY.matcher(error).find()) {
            cause = "host memory could not be bound to a NUMA node; a container needs seccomp=unconfined for that";
        } else if (MEMORY.matcher(error).find()) {
            cause = "the transfers' size is too large, or another process holds the memory";
        } else if (BUILD.matcher(error).find()) {
            cause = "this program cannot use these GPUs";
        } else if (PEERS.matcher(error).find()) {
            cause = "the GPUs may not reach each other's memory; look at the IOMMU and the BAR size";
        } else if (SYSTEM.matcher(error).find()) {
            cause = "one of the presets is not for this system";
        } else if (SETTING.matcher(error).find()) {
            cause = "TransferBench refuses a setting in " + key;
        } else {
            return Optional.empty();
        }
        return Optional.of(ToolReader.setUp(cause, line));
    }
}
