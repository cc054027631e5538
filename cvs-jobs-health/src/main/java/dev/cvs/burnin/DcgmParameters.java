package dev.cvs.burnin;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import java.util.Map;

/** DCGM refuses a parameter that it does not know, but ignores one for a test that it is not going to run. */
final class DcgmParameters {
    private static final int NO_LEVEL = Integer.MAX_VALUE;
    private static final ImmutableMap<String, Integer> FIRST_LEVELS = ImmutableMap.<String, Integer>builder()
            .put("memory", 2)
            .put("pcie", 2)
            .put("diagnostic", 3)
            .put("eud", 3)
            .put("cpu_eud", 3)
            .put("nvbandwidth", 3)
            .put("nccl_tests", 3)
            .put("memory_bandwidth", 3)
            .put("targeted_stress", 3)
            .put("targeted_power", 3)
            .put("memtest", 4)
            .put("pulse_test", 4)
            .put("sm_stress", NO_LEVEL)
            .put("context_create", NO_LEVEL)
            .buildOrThrow();

    private DcgmParameters() {}

    /** Refuses a parameter that would have no effect at this level, or that would be read as several. */
    static void check(Map<String, String> parameters, int level) {
        parameters.forEach((name, value) -> {
            checkArgument(
                    !name.contains("=") && !(name + value).contains(";"),
                    "parameters: '%s' must be one name with one value, without ';'",
                    name);
            String test = Ascii.toLowerCase(name).replace(' ', '_').replaceFirst("\\..*", "");
            checkArgument(
                    FIRST_LEVELS.getOrDefault(test, 1) <= level,
                    "parameters: '%s' would be ignored, since level %s does not run %s",
                    name,
                    level,
                    test);
        });
    }
}
