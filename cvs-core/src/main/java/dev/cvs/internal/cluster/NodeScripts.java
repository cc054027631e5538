package dev.cvs.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.cvs.Shell;
import dev.cvs.backend.Invocation;
import dev.cvs.cluster.Command;
import dev.cvs.internal.shared.Bundled;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shell programs that run on the nodes. They are resources, so that shellcheck sees them. */
public final class NodeScripts {
    /** How long a process has between SIGTERM and SIGKILL. */
    static final int GRACE_SECONDS = 5;

    /** The longest that ending processes may take on a node that answers. */
    public static final Duration SWEEP_TIMEOUT = Duration.ofSeconds(30);

    /** Defines {@code cvs_sweep}, which several of the others need. */
    public static final String SWEEP = Bundled.script(NodeScripts.class, "sweep.sh");

    /** Defines {@code cvs_drain}, which needs {@link #SWEEP}. */
    public static final String DRAIN = Bundled.script(NodeScripts.class, "drain.sh");

    static final String INTRODUCE = Bundled.script(NodeScripts.class, "introduce.sh");
    static final String START = SWEEP + DRAIN + Bundled.script(NodeScripts.class, "start.sh");
    static final String STOP = SWEEP + Bundled.script(NodeScripts.class, "stop.sh");
    static final String CLEAN_UP = SWEEP + Bundled.script(NodeScripts.class, "clean-up.sh");
    static final String POLL = Bundled.script(NodeScripts.class, "poll.sh");

    /** Works out where an upload goes and makes its staging folder. */
    public static final String STAGE_UPLOAD = Bundled.script(NodeScripts.class, "stage-upload.sh");

    /**
     * A login script may have put another shell in bash's place, which would run half of our input, or may pass options on to
     * every bash.
     */
    private static final String PLAIN_BASH = "[ -n \"${__cvs-}\" ] || exit 1; set +aefuvxC +o pipefail +o posix;"
            + " shopt -u failglob nullglob nocasematch; export -n SHELLOPTS BASHOPTS; unset TMOUT; ";

    private static final Pattern SIMPLE_COMMAND = Pattern.compile("(?!time\\b)([a-z][\\w.-]*+)(?: [\\w @%+:,./=-]*+)?");

    private NodeScripts() {}

    /** The user's script with all its variables, on one line so that bash's line numbers are the user's. */
    public static String withVariables(List<Map<String, String>> layers, Command command) {
        String script = command.script();
        Matcher simple = SIMPLE_COMMAND.matcher(script);
        // As bash -c does, a lone program replaces the shell, which saves a process. A builtin has no path to hash.
        String shortcut = simple.matches()
                ? "{ hash %s && hash -t %s; } &>/dev/null && exec %s; "
                        .formatted(simple.group(1), simple.group(1), script)
                : "";
        return layers.stream().map(Shell::exports).collect(joining())
                + Shell.exports(command.env())
                + shortcut
                + (command.strict() ? Shell.strict(script) : "eval " + Shell.quote(script));
    }

    /** What {@link Invocation#LOADER} must read to run the script with this standard input. */
    public static String loaderInput(String script, String stdin) {
        String whole = PLAIN_BASH + script;
        return whole.getBytes(UTF_8).length + "\n" + whole + stdin;
    }
}
