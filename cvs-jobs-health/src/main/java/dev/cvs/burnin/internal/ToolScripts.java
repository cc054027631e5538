package dev.cvs.burnin.internal;

import dev.cvs.Bundled;
import java.util.List;

/** The shell programs that run on the nodes. They are resources, so that shellcheck sees them. */
public final class ToolScripts {
    private static final String COMMON = Bundled.script(ToolScripts.class, "common.sh");

    private ToolScripts() {}

    /** The shared functions, followed by these lines. */
    static String of(String lines) {
        return COMMON + lines + "\n";
    }

    /** A program, after the functions of another file, with arguments that are already quoted. */
    public static String call(String functions, String program, List<String> arguments) {
        return Bundled.script(ToolScripts.class, functions) + call(program, arguments);
    }

    /** A program with arguments that are already quoted. */
    public static String call(String program, List<String> arguments) {
        return of("set -- " + String.join(" ", arguments) + "\n" + Bundled.script(ToolScripts.class, program));
    }
}
