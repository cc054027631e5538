package dev.cvs.training.internal.read;

import org.jspecify.annotations.Nullable;

/** How a framework writes its step lines. */
public interface LineFormat {
    /** The step that a line reports, after any prefix. Most lines are others, so this has to be quick. */
    @Nullable
    StepLine read(String line);

    /** Reads whichever of the formats a line is in. */
    static LineFormat anyOf(LineFormat... formats) {
        return line -> {
            for (LineFormat format : formats) {
                StepLine step = format.read(line);
                if (step != null) {
                    return step;
                }
            }
            return null;
        };
    }
}
