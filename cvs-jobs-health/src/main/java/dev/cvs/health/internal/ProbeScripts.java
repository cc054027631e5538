package dev.cvs.health.internal;

import com.google.common.base.Splitter;
import dev.cvs.Shell;
import dev.cvs.health.Probe;
import dev.cvs.internal.shared.Bundled;
import java.util.List;

/** The programs that run on the nodes, and the tables by which their output is judged. Both are resources. */
public final class ProbeScripts {
    private ProbeScripts() {}

    /** A shell program, without comments or indentation, and with these arguments. */
    public static String shell(String name, String... arguments) {
        return Bundled.withArguments(Bundled.script(ProbeScripts.class, name), Shell.join(List.of(arguments)));
    }

    /** A probe that runs a program, through sudo if the job may use that. The arguments need no quoting. */
    public static Probe asRoot(String name, String program, String arguments) {
        String command = program + " " + arguments;
        return Probe.of(name, "need " + program + "; as_root " + command).withSummary(command);
    }

    /** A script that gives a Python program to the interpreter on its standard input. */
    public static String python(String interpreter, String name, List<String> arguments) {
        return "exec " + Shell.path(interpreter) + " - " + Shell.join(arguments) + " <<'CVS_PROGRAM'\n"
                + Bundled.text(ProbeScripts.class, name) + "CVS_PROGRAM\n";
    }

    /** The rows of a bundled table, whose cells are divided by tabs. */
    public static List<List<String>> table(String name) {
        return Bundled.script(ProbeScripts.class, name)
                .lines()
                .map(Splitter.on('\t')::splitToList)
                .toList();
    }
}
