package dev.cvs.health.internal.gpu;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.cvs.health.internal.text.Field;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/** The flags by which a GPU says that something is wrong with it. */
final class GpuAlarms {
    private record Alarm(Pattern path, Pattern value, String code, String words) {
        Alarm(String path, String value, String code, String words) {
            this(Pattern.compile(path), Pattern.compile(value, Pattern.CASE_INSENSITIVE), code, words);
        }
    }

    private static final String YES = "yes|true|1";
    /** A mask with one of the bits 0x8, 0x20, 0x40 and 0x80: the hardware's, the thermal and the power brake's slowdown. */
    private static final String SLOWDOWN_MASK = "0x\\p{XDigit}*([89a-f]|[2-9a-f]\\p{XDigit})";

    private static final ImmutableList<Alarm> ALARMS = ImmutableList.of(
            new Alarm(
                    "clocks_.*(hw_slowdown|thermal_slowdown|power_brake_slowdown)|.*(prochot|_thermal)_violation_(status|active)",
                    "active|true",
                    "gpu-throttled",
                    "is throttled"),
            new Alarm("clocks_(event|throttle)_reasons_active", SLOWDOWN_MASK, "gpu-throttled", "is throttled"),
            new Alarm(
                    ".*reset_required|.*drain_and_reset_recommended|remapped_rows_.*pending|retired_pages_pending.*|.*_repair_pending",
                    YES,
                    "gpu-needs-reset",
                    "needs a reset"),
            new Alarm("gpu_recovery_action", ".*(reset|reboot|drain).*", "gpu-needs-reset", "needs a reset"),
            new Alarm(
                    "remapped_rows_.*failure.*|.*threshold_?exceeded|.*unrepairable_memory",
                    YES,
                    "gpu-memory-worn",
                    "has memory that is beyond repair"),
            new Alarm("xgmi_err", "(AMDSMI_XGMI_STATUS_)?(MULTIPLE_)?ERRORS?", "gpu-fabric", "has XGMI errors"),
            new Alarm("fabric_state", "in progress|not started", "gpu-fabric", "has not joined the NVLink fabric"),
            new Alarm("fabric_status", "(?!.*success).*", "gpu-fabric", "has not joined the NVLink fabric"),
            new Alarm("xgmi_error_count", "[1-9].*", "gpu-fabric", "has XGMI errors"),
            new Alarm(
                    "fabric_health_(summary|bandwidth)",
                    "limited capacity|degraded",
                    "gpu-fabric",
                    "has a degraded NVLink fabric"),
            new Alarm(
                    "fabric_health_(summary|route_unhealthy)",
                    "unhealthy|true",
                    "gpu-fabric",
                    "has an unhealthy NVLink fabric"));
    // Only a field with one of these in its path can raise an alarm, which spares the expressions nine fields in ten.
    private static final ImmutableList<String> HINTS = ImmutableList.of(
            "clocks_", "violation", "reset", "pending", "recovery", "fail", "exceeded", "repair", "xgmi", "fabric");
    private static final ImmutableList<String> REFUSALS =
            ImmutableList.of("Unknown Error", "ERR!", "GPU requires reset", "GPU is lost");

    private GpuAlarms() {}

    /** Under load, a GPU may rightly be held back by its power limit. Some Radeons always say that they are. */
    static List<Finding> of(Gpu gpu, boolean idle) {
        ListMultimap<Alarm, Field> raised = LinkedListMultimap.create();
        List<Field> refused = new ArrayList<>();
        gpu.byPath.forEach((path, field) -> {
            if (containsAny(field.value(), REFUSALS)) {
                refused.add(field);
            } else if (containsAny(path, HINTS) && field.known()) {
                ALARMS.stream()
                        .filter(alarm -> alarm.value().matcher(field.value()).matches()
                                && alarm.path().matcher(path).matches())
                        .forEach(alarm -> raised.put(alarm, field));
            }
        });
        List<Finding> findings = new ArrayList<>();
        raised.asMap()
                .forEach((alarm, fields) ->
                        findings.add(Finding.fail(alarm.code(), gpu.title() + " " + alarm.words() + ": " + list(fields))
                                .shownBy(fields.iterator().next().line())));
        if (!refused.isEmpty()) {
            String message = gpu.title() + " answers with an error: " + list(refused.subList(0, 1));
            boolean vague = refused.stream().allMatch(field -> field.value().contains("Unknown Error"));
            findings.add((vague ? Finding.error("gpu-query", message) : Finding.fail("gpu-needs-reset", message))
                    .shownBy(refused.get(0).line()));
        }
        gpu.at("power_throttle_status")
                .filter(field -> field.value().equals("THROTTLED"))
                .ifPresent(field -> findings.add(Finding.of(
                                idle && gpu.hasSteadyLink() ? Verdict.FAIL : Verdict.PASS,
                                "gpu-throttled",
                                gpu.title() + " is throttled")
                        .shownBy(field.line())));
        return findings;
    }

    /** This runs for every line of every node's report, where a stream would cost more than the search. */
    private static boolean containsAny(String text, List<String> parts) {
        for (int i = 0; i < parts.size(); i++) {
            if (text.contains(parts.get(i))) {
                return true;
            }
        }
        return false;
    }

    private static String list(Collection<Field> fields) {
        return fields.stream()
                .map(field -> field.key()
                                .replaceFirst("clocks_(event|throttle)_reasons?_", "")
                                .replace('_', ' ') + " = " + field.value())
                .collect(joining(", "));
    }
}
