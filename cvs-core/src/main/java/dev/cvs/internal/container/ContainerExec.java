package dev.cvs.internal.container;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.backend.Invocation;
import dev.cvs.cluster.Command;
import dev.cvs.internal.SecretMask;
import dev.cvs.internal.cluster.NodeScripts;
import dev.cvs.internal.shared.Bundled;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The way into the container on one node.
 *
 * @param name the container's name
 * @param shared whether it has the work folders mounted, which one that someone else made may not
 * @param client how the engine is run there
 */
record ContainerExec(String name, boolean shared, EngineClient client) {
    private static final String ENTER = Bundled.script(ContainerExec.class, "enter.sh");
    private static final String RELAY =
            NodeScripts.SWEEP + NodeScripts.DRAIN + Bundled.script(ContainerExec.class, "relay.sh");

    /** Reads the last line that bring-up.sh printed. */
    static ContainerExec parse(String output) {
        List<String> words = Splitter.on(' ').splitToList(output.strip().lines().reduce("", (first, last) -> last));
        return new ContainerExec(
                words.get(0), words.get(1).equals("shared"), EngineClient.parse(words.subList(2, words.size())));
    }

    /** Host script that defines {@code run_inside}, which gives its standard input to the loader in the container. */
    String functions() {
        return "client=(" + Shell.join(client.words()) + ") name=" + Shell.quote(name) + " sharing="
                + (shared ? "shared" : "apart") + " loader=" + Shell.quote(Invocation.LOADER) + " sweep="
                + Shell.quote(NodeScripts.SWEEP) + "\n" + client.engine().entry() + ENTER;
    }

    /** The loader's input for a script. The subshell keeps a marked parent around a script that replaces its shell. */
    static String input(String script, String stdin) {
        return NodeScripts.loaderInput(
                "{ [ -d \"$CVS_WORK_DIR\" ] || mkdir -p \"$CVS_WORK_DIR\"; } && cd \"$CVS_WORK_DIR\" || exit 126; "
                        + "__cvs=$CVS_RECEIPT; unset CVS_RECEIPT; (" + script
                        + "\n); set -- $?; : >\"$__cvs\"; exit $1",
                stdin);
    }

    /** The same for a detached process. The engine would drop what comes after the script's end, so that is waited for. */
    Command wrapDetached(Command command, List<Map<String, String>> env) {
        String relayed = Bundled.withArguments(RELAY, Shell.quote(Invocation.LOADER));
        return wrap(command, env)
                .withStdin(input(
                        relayed, NodeScripts.loaderInput(NodeScripts.withVariables(env, command), command.stdin())));
    }

    /** The host command of an MPI rank that a scheduler starts. What the launcher has told the rank goes in with it. */
    Command wrapRank(Command command, List<Map<String, String>> env) {
        String input = input(NodeScripts.withVariables(env, command), "");
        return Command.builder()
                .from(wrap(command, env))
                .stdin("")
                .script(functions() + "unset SLURM_JWT; run_inside $CVS_RANK_VARIABLES"
                        + " \"${!PMIX_@}\" \"${!PMI_@}\" \"${!OMPI_@}\" \"${!SLURM_@}\" < <(printf %s "
                        + Shell.quote(input) + ")")
                .build();
    }

    /** The host command that runs the command inside, with these layers of variables before its own. */
    Command wrap(Command command, List<Map<String, String>> env) {
        // The host must know the secrets too, to keep them out of the log.
        Map<String, String> secrets = new HashMap<>();
        Stream.concat(env.stream(), Stream.of(command.env()))
                .forEach(layer -> secrets.putAll(Maps.filterEntries(
                        layer, variable -> SecretMask.holdsSecret(variable.getKey(), variable.getValue()))));
        return Command.builder()
                .env(secrets)
                .script(functions() + "run_inside")
                .stdin(input(NodeScripts.withVariables(env, command), command.stdin()))
                .timeout(command.timeout())
                .secretFiles(command.secretFiles())
                .notableSilence(command.notableSilence())
                .outputLimit(command.outputLimit())
                .build();
    }
}
