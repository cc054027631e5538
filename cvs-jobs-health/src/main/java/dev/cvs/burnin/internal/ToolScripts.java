package dev.cvs.burnin.internal;

import dev.cvs.internal.shared.Bundled;
import dev.cvs.jobs.internal.LaunchChecks;
import java.util.List;

/** The shell programs that run on the nodes. They are resources, so that shellcheck sees them. */
public final class ToolScripts {
    private static final String COMMON = LaunchChecks.FUNCTIONS + file("common.sh");

    private ToolScripts() {}

    /** The shared functions, followed by these lines. */
    static String of(String lines) {
        return COMMON + lines + "\n";
    }

    /** The text of one file. */
    public static String file(String name) {
        return Bundled.script(ToolScripts.class, name);
    }

    /** A program with arguments that are already quoted. */
    public static String call(String program, List<String> arguments) {
        return of(Bundled.withArguments(file(program), arguments.toArray()));
    }
}
