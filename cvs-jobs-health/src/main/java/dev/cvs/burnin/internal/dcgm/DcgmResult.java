package dev.cvs.burnin.internal.dcgm;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.cvs.log.LogLine;
import dev.cvs.result.Measurement;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What DCGM said of one test, in either of its formats.
 *
 * @param device empty if it is about all GPUs, or about none
 * @param status in lower case
 */
record DcgmResult(
        String category, String test, String device, String status, String warning, String info, LogLine line) {
    static final String BETWEEN_MESSAGES = "; ";

    Map<String, String> labels() {
        return device.isEmpty() ? Map.of("test", test) : ImmutableMap.of("test", test, Measurement.DEVICE, device);
    }

    boolean skipped() {
        return status.equals("skip") || status.equals("not run");
    }

    boolean passed() {
        return status.equals("pass") || status.equals("warn");
    }

    /** The deployment tests look at the software, and put no load on a GPU. */
    boolean exercisesGpu() {
        return !category.equals("Deployment");
    }

    /** These tests begin at level 3. */
    boolean stressesGpu() {
        return category.equals("Stress") || Ascii.equalsIgnoreCase(test, "diagnostic");
    }

    DcgmResult plusWarning(String text) {
        String all = warning.isEmpty() ? text : warning + BETWEEN_MESSAGES + text;
        return new DcgmResult(category, test, device, status, all, info, line);
    }

    /** The devices of a list such as {@code 1, 2}; for no list, the one that stands for all. */
    static List<String> devices(String kind, String ids) {
        List<String> devices = Pattern.compile("\\d+")
                .matcher(ids)
                .results()
                .map(id -> Ascii.toLowerCase(kind) + id.group())
                .toList();
        return devices.isEmpty() ? List.of("") : devices;
    }
}
