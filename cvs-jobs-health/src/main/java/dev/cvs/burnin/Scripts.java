package dev.cvs.burnin;

import dev.cvs.Bundled;
import java.util.List;

/** The shell programs that run on the nodes. They are resources, so that shellcheck sees them. */
final class Scripts {
    private Scripts() {}

    /** The shared functions, followed by these lines. */
    static String of(String lines) {
        return resource("common.sh") + lines + "\n";
    }

    /** A program with arguments that are already quoted. */
    static String call(String program, List<String> arguments) {
        return of("set -- " + String.join(" ", arguments) + "\n" + resource(program));
    }

    static String resource(String name) {
        return Bundled.text(Scripts.class, name);
    }
}
