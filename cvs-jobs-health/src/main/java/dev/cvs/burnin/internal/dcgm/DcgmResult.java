package dev.cvs.burnin.internal.dcgm;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multimaps;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.log.LogLine;
import dev.cvs.result.Measurement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What DCGM said of one test, in either of its formats.
 *
 * @param device empty if it is about all GPUs, or about none
 * @param status in lower case
 */
record DcgmResult(
        String category,
        String test,
        String device,
        String status,
        List<DcgmMessage> messages,
        String info,
        LogLine line) {
    static final String DEPLOYMENT = "Deployment";

    String warning() {
        return messages.stream()
                .map(message -> String.join(" ", ToolReader.words(message.text())))
                .collect(joining("; "));
    }

    /** DCGM 4 gives a status for the whole test beside those for each GPU. */
    boolean sumsUp(Collection<DcgmResult> wholeTest) {
        return device.isEmpty() && wholeTest.stream().anyMatch(other -> !other.device.isEmpty());
    }

    boolean failed() {
        return status.equals("fail");
    }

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
        return !category.equals(DEPLOYMENT);
    }

    /** These tests begin at level 3. */
    boolean stressesGpu() {
        return category.equals("Stress") || Ascii.equalsIgnoreCase(test, "diagnostic");
    }

    DcgmResult with(List<DcgmMessage> others) {
        return new DcgmResult(category, test, device, status, others, info, line);
    }

    DcgmResult plus(DcgmMessage message) {
        return with(Stream.concat(messages.stream(), Stream.of(message)).toList());
    }

    /** DCGM 3 gives one result for all GPUs in places, and names the GPUs only in its messages. */
    Stream<DcgmResult> byNamedDevice() {
        if (!device.isEmpty() || !failed() || messages.isEmpty()) {
            return Stream.of(this);
        }
        return Multimaps.index(messages, message -> message.device().orElse("")).asMap().entrySet().stream()
                .map(named -> new DcgmResult(
                        category, test, named.getKey(), status, List.copyOf(named.getValue()), info, line));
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
