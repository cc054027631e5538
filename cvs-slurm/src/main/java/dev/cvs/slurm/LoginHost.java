package dev.cvs.slurm;

import com.google.common.base.Splitter;
import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.internal.shared.Bundled;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** The host on which Slurm's commands run. */
final class LoginHost {
    /** Defines {@code cvs_cancel}. */
    static final String CANCEL = Bundled.script(LoginHost.class, "cancel.sh");

    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final ByteSize OUTPUT_LIMIT = new ByteSize(64 << 20);

    /** A user's defaults for these commands would change what they list, or which jobs they act on. */
    private static final String PLAIN = "unset \"${!SQUEUE_@}\" \"${!SACCT_@}\" \"${!SINFO_@}\" \"${!SCANCEL_@}\"\n";

    private static final Pattern OUTAGE = Pattern.compile(
            "(?i)unable to contact|timed out|connection refused|zero bytes were|persistent connection|in standby mode"
                    + "|missing socket|rate limit exceeded|unable to connect to database");

    private final Orchestrator host;

    LoginHost(Orchestrator orchestrator) {
        host = orchestrator.host().on(List.of(orchestrator.nodes().get(0).name()));
    }

    /** A script beside this class, with these shell words as its arguments. */
    static String script(String resource, String... words) {
        return Bundled.withArguments(Bundled.script(LoginHost.class, resource), String.join(" ", words));
    }

    /** Runs the script, which must succeed, and returns what it printed. */
    String run(String what, String script) {
        return run(what, script, "");
    }

    String run(String what, String script, String stdin) {
        return checked(what, attempt(script, stdin)).stdout();
    }

    /** The same for a script that exits with 2 when the user's settings are at fault. */
    String runForUser(String what, String script) {
        ExecResult result = attempt(script, "");
        if (result.exitCode().orElse(0) == 2) {
            throw new ConfigException(result.lastError().orElse(what).replaceFirst("^.*?line \\d+: ", ""));
        }
        return checked(what, result).stdout();
    }

    /** Splits what a script printed as fields that each end with a NUL. */
    static List<String> fields(String printed) {
        List<String> parts = Splitter.on('\0').splitToList(printed);
        return parts.subList(0, parts.size() - 1);
    }

    ExecResult attempt(String script, String stdin) {
        return host.exec(Command.builder()
                        .script(PLAIN + script)
                        .stdin(stdin)
                        .timeout(TIMEOUT)
                        .outputLimit(OUTPUT_LIMIT)
                        .build())
                .get(0);
    }

    ProcessGroup start(String name, String script) {
        return host.start(name, Command.of(PLAIN + script));
    }

    void upload(Path source, String destination) {
        checked("cannot copy " + source, host.upload(source, destination).get(0));
    }

    /** Copies a file or folder to somewhere under the given one, and returns the copy. */
    Path download(String source, Path folder) {
        ExecResult result =
                checked("cannot fetch " + source, host.download(source, folder).get(0));
        return folder.resolve(result.node()).resolve(source.substring(source.lastIndexOf('/') + 1));
    }

    static ExecResult checked(String what, ExecResult result) {
        if (result.succeeded()) {
            return result;
        }
        int code = result.exitCode().orElse(0);
        String said = String.join(
                "; ",
                result.stderr().strip().lines().map(String::strip).limit(10).toList());
        if (code == 126 || code == 127) {
            throw new SlurmException(
                    SlurmException.Kind.UNAVAILABLE,
                    what,
                    "Slurm's commands are not on the path of " + result.node() + " ("
                            + said.replaceAll("^.*?line \\d+: ", "") + ")");
        }
        if (code == 0) {
            throw new SlurmException(SlurmException.Kind.UNAVAILABLE, what, result.node() + " " + result.describe());
        }
        throw new SlurmException(
                OUTAGE.matcher(said).find() ? SlurmException.Kind.UNAVAILABLE : SlurmException.Kind.REFUSED,
                what,
                said.isEmpty() ? result.describe() : said);
    }
}
