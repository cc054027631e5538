package dev.cvs.health.internal.kernel;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.cvs.health.KernelLogConfig.Severity;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts the events in a kernel log, by kind and device. */
final class KernelScan {
    private static final Pattern ADDRESS =
            Pattern.compile("\\b\\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2}(\\.\\d)?\\b");
    private static final Pattern INTERFACE = Pattern.compile("([\\w.:-]*[\\w]):? (?:Port: \\d+ )?(?:NIC )?Link ");
    private static final Pattern STAMP = Pattern.compile("\\[ *(\\d+\\.\\d+)]|^\\d+,\\d+,(\\d+),[^;]*;");
    private static final int MAX_MESSAGE_LENGTH = 2000;
    private static final String LINK_DOWN = "link-down";

    /** All messages of one kind about one device, and how many of them are recent enough to count. */
    record Tally(KernelEvent event, String device, int count, int recent, LogLine first) {
        Map<String, String> labels() {
            return device.isEmpty()
                    ? ImmutableMap.of("event", event.code())
                    : ImmutableMap.of("event", event.code(), Measurement.DEVICE, device);
        }

        Finding finding(Severity failOn) {
            String severity = Ascii.toLowerCase(event.severity().name());
            String message = event.meaning() + (device.isEmpty() ? "" : " on " + device)
                    + (count == 1 ? "" : ", " + count + " times") + " (" + severity + "); action: " + event.action();
            boolean fails = event.severity().compareTo(failOn) >= 0;
            return Finding.of(fails ? Verdict.FAIL : Verdict.PASS, event.code(), message)
                    .labelled(labels())
                    .labelled(Map.of("severity", severity))
                    .shownBy(first);
        }
    }

    private KernelScan() {}

    /** The seconds since the boot at which a message was written, if it says. */
    static Optional<Double> timeOf(String message) {
        Matcher stamp = STAMP.matcher(message);
        if (!stamp.find()) {
            return Optional.empty();
        }
        return Optional.of(
                stamp.group(1) != null ? Double.parseDouble(stamp.group(1)) : Double.parseDouble(stamp.group(2)) / 1e6);
    }

    /**
     * Tallies the messages that are wanted. Drivers say that a link is down while they start, so that counts only once
     * it has been up, or if links are known to have settled. Without the present time, no message is old.
     */
    static List<Tally> of(List<LogLine> lines, Predicate<String> wanted, OptionalDouble now, boolean settled) {
        Map<List<Object>, Tally> tallies = new LinkedHashMap<>();
        Set<String> up = new HashSet<>();
        for (LogLine line : lines) {
            String message = Ascii.truncate(line.text(), MAX_MESSAGE_LENGTH, "");
            Optional<KernelEvent> match = KernelRules.match(message);
            if (match.isEmpty()) {
                continue;
            }
            KernelEvent event = match.get();
            boolean down = event.code().equals(LINK_DOWN);
            boolean link = down || event.code().equals("link-up");
            Matcher name = (link ? INTERFACE : ADDRESS).matcher(message);
            String device = name.find() ? name.group(link ? 1 : 0) : "";
            if (link && !down) {
                up.add(device);
            } else if ((!down || up.remove(device) || settled) && wanted.test(message)) {
                boolean old = now.isPresent()
                        && timeOf(message)
                                .filter(time -> now.getAsDouble() - time > event.seconds())
                                .isPresent();
                tallies.merge(
                        List.of(event, device),
                        new Tally(event, device, 1, old ? 0 : 1, line),
                        (first, next) -> new Tally(
                                event,
                                device,
                                first.count() + 1,
                                first.recent() + next.recent(),
                                first.recent() > 0 ? first.first() : next.first()));
            }
        }
        return tallies.values().stream().map(tally -> weighed(tally, settled)).toList();
    }

    /** What is harmless once is not when it goes on, and what has not recurred for long is over. */
    private static Tally weighed(Tally tally, boolean settled) {
        KernelEvent event = tally.event();
        if (tally.recent() >= event.flood() || (settled && event.code().equals(LINK_DOWN))) {
            event = event.flooding();
        } else if (tally.recent() == 0) {
            event = event.outlived();
        }
        return new Tally(event, tally.device(), tally.count(), tally.recent(), tally.first());
    }
}
