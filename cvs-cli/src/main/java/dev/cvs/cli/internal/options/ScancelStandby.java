package dev.cvs.cli.internal.options;

import dev.cvs.Shell;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.internal.shared.Bundled;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Saves the result of a run whose batch script is cancelled. Slurm kills all that the script started as soon as its shell has
 * ended, but gives other steps {@code KillWait}. So one of those stands by to run {@code cvs stop}.
 */
public final class ScancelStandby {
    private ScancelStandby() {}

    public static <T> T covering(Terminal terminal, Cluster cluster, Orchestrator nodes, Path folder, Supplier<T> run) {
        Map<String, String> env = System.getenv();
        String here = env.getOrDefault("SLURMD_NODENAME", "");
        String runner = Long.toString(ProcessHandle.current().pid());
        // After 'exec cvs' the runner is the script, and has that time itself.
        if (!cluster.orchestrator().equals("slurm")
                || env.getOrDefault("SLURM_TASK_PID", runner).equals(runner)
                || !Node.names(nodes.nodes()).contains(here)) {
            return run.get();
        }
        Orchestrator standby = nodes.host().on(List.of(here)).forJob("will-" + runner, Map.of());
        String arguments = Shell.join(List.of(
                runner,
                "env",
                "--chdir=" + Path.of("").toAbsolutePath(),
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ThisMachine.MAIN_CLASS,
                "stop",
                folder.toAbsolutePath().toString()));
        ProcessGroup will = standby.start(
                "will",
                Command.of(
                        Bundled.withArguments(Bundled.script(ScancelStandby.class, "scancel-standby.sh"), arguments)));
        try {
            will.poll().stream()
                    .flatMap(status -> status.finding().stream())
                    .forEach(failure -> terminal.warn(List.of(
                            "if this job is cancelled, run 'cvs stop' to save its result; the step that would do so failed: "
                                    + failure.message())));
            return run.get();
        } finally {
            // After an interrupt the result is saved by now.
            boolean interrupted = Thread.interrupted();
            standby.exec(Command.of(": >\"$CVS_WORK_DIR/revoked\""));
            standby.cleanUp();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
