package dev.cvs.burnin.internal.dcgm;

import com.google.common.collect.ImmutableSet;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One of DCGM's complaints, and whether it is about the hardware. The numbers are those of {@code dcgm_errors.h}. Its
 * severities are no guide: CONFIG includes a narrow PCIe link.
 *
 * @param id 0 in a table, and before DCGM 3.3
 */
record DcgmMessage(String text, int id, int category) {
    /** Graphics processes, a variable that slows CUDA, and persistence mode. */
    private static final ImmutableSet<Integer> ADVICE_IDS = ImmutableSet.of(25, 28, 29);

    private static final Pattern ADVICE =
            Pattern.compile("(?i)graphics contexts open|performance-limiting environment|Persistence mode");

    /** Configuration, libraries, and DCGM's own errors. */
    private static final ImmutableSet<Integer> SET_UP_CATEGORIES = ImmutableSet.of(3, 4, 16);

    private static final int ABORTED_ID = 47;
    private static final ImmutableSet<Integer> SET_UP_IDS = ImmutableSet.<Integer>builder()
            .add(11, 26, 27, 32, 49, 53, 67) // DCGM could not get its figures.
            .add(18, 20, 21, 22, 23, 24, 96) // Device files, parameters, libraries and permissions.
            .add(55, 60, 61) // ECC is off, or being switched.
            .add(56, 59, 73) // The memory is taken, or CUDA does not see the GPU.
            .add(72) // The power cap is too low.
            .add(89, 90, 91, 124) // A test's program could not start.
            .add(108, 122) // The fabric manager or IMEX is not up.
            .build();

    private static final Pattern SET_UP = Pattern.compile(
            "(?i)could not be accessed directly"
                    + "|number of devices NVML returns|Cannot open library|on the (?:deny|black)list|Cannot get pointer to"
                    + "|does not have permissions|connect to the host engine|Cannot reliably read the power|Could not query field"
                    + "|Unable to (?:get field information|generate / collect stat|add field watches)|Error using DCGM API"
                    + "|Error calling NVML API|Bad parameter to function|internal error during the test|No valid GPUs"
                    + "|ECC is not enabled|ECC Memory is not turned on|is in a pending state|Couldn't allocate at least"
                    + "|bytes on the host|find a corresponding CUDA device|Enforced power limit|FabricManager is running|IMEX .* status");
    private static final Pattern ABORTED = Pattern.compile("aborted early");

    /** A call that failed, whose id says nothing of the cause: to CUDA, to another API, for a context, of the fabric manager. */
    private static final ImmutableSet<Integer> CALL_IDS = ImmutableSet.of(51, 64, 65, 66, 112);

    private static final Pattern UNAVAILABLE =
            Pattern.compile("(?i)out.of.memory|busy or unavailable|DEVICE_UNAVAILABLE"
                    + "|system not yet initialized|SYSTEM_NOT_READY|driver version is insufficient|no kernel image|unsupported toolchain"
                    + "|forward compatibility|unsupported display driver|training (?:not started|in progress)");

    /** The test nvbandwidth files a GPU that is still busy under faults of the memory. */
    private static final Pattern BUSY = Pattern.compile("memory copy utilization");

    /** DCGM wraps these in errors of any category. */
    private static final Pattern HARDWARE =
            Pattern.compile("(?i)uncorrectable|GPU is lost|fallen off|requires (?:a )?reset"
                    + "|illegal (?:memory access|instruction)|ILLEGAL_ADDRESS|launch.fail");

    private static final Pattern GPU = Pattern.compile("\\bGPU:? (\\d++)\\b");

    DcgmMessage(String text) {
        this(text, 0, 0);
    }

    /** Whether DCGM itself only warns of this. */
    boolean isAdvice() {
        return id == 0 ? ADVICE.matcher(text).find() : ADVICE_IDS.contains(id);
    }

    boolean isAbort() {
        return id == ABORTED_ID || ABORTED.matcher(text).find();
    }

    /** Whether it shows that a GPU could not be tested, and nothing against it. What is not known counts against the GPU. */
    boolean isSetUp() {
        if (HARDWARE.matcher(text).find()) {
            return false;
        }
        boolean numbered = id != 0;
        return isAdvice()
                || isAbort()
                || BUSY.matcher(text).find()
                || ((!numbered || CALL_IDS.contains(id))
                        && UNAVAILABLE.matcher(text).find())
                || (numbered
                        ? SET_UP_IDS.contains(id) || SET_UP_CATEGORIES.contains(category)
                        : SET_UP.matcher(text).find());
    }

    /** The first GPU that the text names. */
    Optional<String> device() {
        return GPU.matcher(text).results().map(gpu -> "gpu" + gpu.group(1)).findFirst();
    }
}
