package dev.cvs.ops;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words the findings of a diagnosis, each with its category and what to do next. */
final class Statement {

    private static final Pattern DEVICE = Pattern.compile("\\b(?:device|GPU) (\\d{1,2})\\b(?![.:]\\w)|\\bhca (\\w+)");

    private Statement() {}

    /** An assertion on a GPU is the program's own, such as that of an index. */
    static Diagnosis.Category categoryOf(FailureEvidence sign) {
        return sign.detail().contains("device-side assert") ? Diagnosis.Category.SOFTWARE : categoryOf(sign.cause());
    }

    static Diagnosis.Category categoryOf(FailureCause cause) {
        return switch (cause) {
            case GPU_HANG, GPU_FAULT, GPU_NOT_READY, WRONG_RESULT, NO_GPU, GPU_BUSY, GPU_ERROR ->
                Diagnosis.Category.GPU;
            case NIC_FAULT -> Diagnosis.Category.NETWORK;
            case NODE_FAILURE, KILLED -> Diagnosis.Category.HOST;
            case TIME_LIMIT, PREEMPTED, CANCELLED, TERMINATED -> Diagnosis.Category.SCHEDULER;
            case COLLECTIVE_TIMEOUT, PEER_LOST, COLLECTIVE_ERROR, SEGFAULT, EXIT -> Diagnosis.Category.UNKNOWN;
            default -> Diagnosis.Category.SOFTWARE;
        };
    }

    /** About the job, and no node. */
    static Finding ofJob(String code, String message, Diagnosis.Category category) {
        String next = switch (category) {
            case SOFTWARE -> "Mend the job; no node is at fault.";
            case SCHEDULER -> "Submit it again, with more time if it ran out; no node is at fault.";
            default -> "Run 'cvs accept' on its nodes, which tests them in pairs.";
        };
        return Finding.fail(code, message)
                .labelled(
                        ImmutableMap.of(Diagnoses.CATEGORY, Ascii.toLowerCase(category.name()), Diagnoses.NEXT, next));
    }

    static Finding ofJob(FailureEvidence sign, String more) {
        return ofJob(sign.cause().code, sign.what() + more, categoryOf(sign))
                .shownBy(sign.line().orElse(null));
    }

    /** A process may fail first without its node being bad, so the verdict is apart from the role. */
    static Finding of(
            Actor who, Diagnosis.Role role, Verdict verdict, Diagnosis.Category category, String code, String message) {
        Map<String, String> labels = new LinkedHashMap<>();
        labels.put(Diagnoses.ROLE, Ascii.toLowerCase(role.name()));
        labels.put(Diagnoses.CATEGORY, Ascii.toLowerCase(category.name()));
        who.rank().ifPresent(rank -> labels.put(Diagnoses.RANK, String.valueOf(rank)));
        if (role != Diagnosis.Role.VICTIM) {
            String node = who.node().orElse("the node of " + who.key());
            labels.put(
                    Diagnoses.NEXT,
                    switch (verdict) {
                        case FAIL -> "Leave " + node + " out, and run 'cvs vet' on it.";
                        case ERROR -> "Run 'cvs accept' on " + node + " with two good nodes, which settles it.";
                        default -> "Mend the job; the node is not at fault.";
                    });
        }
        Finding finding = Finding.of(verdict, code, message).labelled(labels);
        return who.node().map(finding::on).orElse(finding);
    }

    static Finding of(Actor who, Diagnosis.Role role, Verdict verdict, FailureEvidence sign) {
        Finding finding = of(who, role, verdict, categoryOf(sign), sign.cause().code, sign.what())
                .shownBy(sign.line().orElse(null));
        Matcher device = DEVICE.matcher(sign.line().map(LogLine::text).orElse(""));
        return device.find()
                ? finding.labelled(
                        Map.of(Measurement.DEVICE, device.group(1) == null ? device.group(2) : "gpu" + device.group(1)))
                : finding;
    }
}
