package dev.cvs.slurm.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import dev.cvs.Shell;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Nodes of the lab, allocated to the user tester. Slurm's clients are scripts that run the real ones on lab0. */
final class LabAllocation implements AutoCloseable {
    static final List<String> NODES = List.of("lab1", "lab2", "lab3", "lab4");

    private static final String LAB =
            Path.of(System.getProperty("cvs.root"), "tools/lab/lab").toString();
    private static final String AS_TESTER =
            "setpriv --reuid=tester --regid=tester --init-groups env -C / HOME=/home/tester";

    final String job;
    final Map<String, String> env;

    LabAllocation(Path bin) throws IOException {
        this(bin, "--nodes=4 --exclusive --gpus-per-node=8");
    }

    /** The request is salloc's options. */
    LabAllocation(Path bin, String request) throws IOException {
        for (String program : List.of("srun", "sinfo", "scontrol")) {
            Path script = Files.writeString(
                    bin.resolve(program),
                    "#!/bin/sh\nexec " + Shell.quote(LAB) + " on lab0 " + AS_TESTER + " " + program + " \"$@\"\n");
            assertThat(script.toFile().setExecutable(true)).isTrue();
        }
        awaitIdle();
        job = onHead(AS_TESTER + " salloc --no-shell --no-kill --immediate=120 " + request)
                .replaceFirst("(?s).*Granted job allocation (\\d+).*", "$1");
        List<String> components =
                onHead("squeue -h -S i -o %N -j " + job).lines().toList();
        env = new HashMap<>(Map.of(
                "PATH",
                bin + ":" + System.getenv("PATH"),
                "CVS_LAB",
                System.getenv("CVS_LAB"),
                "SLURM_JOB_ID",
                job,
                "SLURM_JOB_NODELIST",
                components.get(0)));
        for (int index = 0; components.size() > 1 && index < components.size(); index++) {
            env.put("SLURM_JOB_NODELIST_HET_GROUP_" + index, components.get(index));
        }
    }

    static String lab(String... arguments) {
        try {
            Process process = new ProcessBuilder(Lists.asList(LAB, arguments))
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String onHead(String script) {
        return lab("on", "lab0", "bash", "-c", script);
    }

    Orchestrator open(List<String> nodes) {
        return new SlurmProvider(env)
                .open(Cluster.builder()
                        .nodes(Lists.transform(nodes, Node::named))
                        .build());
    }

    /** Slurm numbers a job's steps in order, so this tells how many there have been. It makes one more. */
    int nextStep() {
        return Integer.parseInt(onHead(AS_TESTER + " srun --overlap -N1 -n1 --jobid=" + job + " printenv SLURM_STEP_ID")
                .strip());
    }

    /** The steps that run now, by name. */
    List<String> steps() {
        return onHead("squeue --steps --noheader --format=%j --jobs=" + job)
                .lines()
                .toList();
    }

    @Override
    public void close() {
        NODES.forEach(node -> lab("restore", node));
        onHead("scancel " + job);
        awaitIdle();
    }

    private static void awaitIdle() {
        await().atMost(Duration.ofMinutes(2))
                .until(() -> onHead("sinfo -h -o %D:%t").equals("4:idle\n"));
    }
}
