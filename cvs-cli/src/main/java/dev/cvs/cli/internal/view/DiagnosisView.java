package dev.cvs.cli.internal.view;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.internal.shared.HostList;
import dev.cvs.ops.Diagnosis;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Shows a diagnosis in a few lines. */
public final class DiagnosisView {
    private static final int MAX_CAUSES = 5;
    private static final int EVIDENCE_CHARS = 240;

    private DiagnosisView() {}

    public static void print(PrintWriter out, Diagnosis.Result result) {
        List<Diagnosis.Cause> causes = result.causes().stream()
                .filter(cause -> !cause.role().equals(Optional.of(Diagnosis.Role.VICTIM)))
                .toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(
                "Job:",
                switch (result.run().verdict()) {
                    case FAIL -> "failed";
                    case PASS -> "ended well";
                    default -> "cannot tell";
                }));
        for (Diagnosis.Cause cause : Iterables.limit(causes, MAX_CAUSES)) {
            Finding finding = cause.finding();
            String who = Stream.of(
                            finding.node(),
                            Optional.ofNullable(finding.labels().get(Diagnoses.RANK))
                                    .map(rank -> "rank " + rank),
                            Optional.ofNullable(finding.labels().get(Measurement.DEVICE)))
                    .flatMap(Optional::stream)
                    .collect(joining(", "));
            rows.add(List.of(
                    cause.role()
                            .map(role -> role == Diagnosis.Role.CULPRIT ? "Culprit:" : "Suspect:")
                            .orElse("Cause:"),
                    (who.isEmpty() ? "" : who + ": ") + finding.message() + " ["
                            + Ascii.toLowerCase(cause.category().name()) + "]"));
            finding.evidence()
                    .ifPresent(line -> rows.add(List.of(
                            "",
                            line.file() + ":" + line.line() + ": "
                                    + Ascii.truncate(line.text().strip(), EVIDENCE_CHARS, "..."))));
        }
        if (causes.size() > MAX_CAUSES) {
            rows.add(List.of("", "and " + (causes.size() - MAX_CAUSES) + " more; --json has them all"));
        }
        result.run().jobs().get(0).findings().stream()
                .filter(finding -> !finding.labels().containsKey(Diagnoses.CATEGORY))
                .limit(MAX_CAUSES)
                .forEach(finding -> rows.add(List.of("Note:", finding.message())));
        causes.stream()
                .limit(1)
                .forEach(cause ->
                        rows.add(List.of("Next:", cause.finding().labels().getOrDefault(Diagnoses.NEXT, ""))));
        if (!result.exclude().isEmpty()) {
            rows.add(List.of("Exclude:", HostList.fold(result.exclude())));
        }
        Table.lines(rows).forEach(out::println);
    }
}
