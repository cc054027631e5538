package dev.cvs.training.internal.read;

import com.google.common.base.Joiner;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The first NaN or infinity of a log, and the later steps that show one too. */
final class NotFiniteSteps {
    private static final int LISTED = 5;

    private final List<Long> later = new ArrayList<>();
    private long laterCount;
    private long furthest = -1;
    private @Nullable Finding first;

    void add(StepLine step, LogLine line) {
        if (step.flaw() == null) {
            return;
        }
        if (first == null) {
            String when = step.kind == StepLine.Kind.EVALUATION ? " in the evaluation after step " : " at step ";
            first = Finding.fail("not-finite", step.flaw() + when + step.number).shownBy(line);
        } else if (step.number > furthest && laterCount++ < LISTED) {
            later.add(step.number);
        }
        furthest = Math.max(furthest, step.number);
    }

    /** The line is no whole step line. */
    void addPiece(LogLine line, boolean mayBeTheRest) {
        if (first == null) {
            first = TornSteps.notFinite(line, mayBeTheRest).orElse(null);
        }
    }

    Optional<Finding> finding() {
        String rest = "; later steps that are not finite: " + Joiner.on(", ").join(later)
                + (laterCount > LISTED ? " and " + (laterCount - LISTED) + " more" : "");
        return Optional.ofNullable(first)
                .map(found -> later.isEmpty() ? found : found.withMessage(found.message() + rest));
    }
}
