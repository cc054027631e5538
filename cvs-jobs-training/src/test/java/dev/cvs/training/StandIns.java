package dev.cvs.training;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Nodes on this machine, two by default, with one home folder, on which a stand-in takes the place of each framework. */
final class StandIns {
    /** Where the frameworks are, as a configuration names it. */
    static final String ROOT = "~/it's here";

    static final String STAND_IN = Bundled.text(StandIns.class, "stand-in.sh");

    final Path home;

    private String names = "n[1-2]";

    StandIns(Path home) {
        this.home = home;

        for (String program : List.of("torchrun", "python")) {
            program(program, STAND_IN);
        }
        program("amd-smi", "#!/usr/bin/env bash\nprintf 'GPU: %s\\n    BDF: 0\\n' 0 1 2 3 4 5 6 7\n");
        program("nvidia-smi", "#!/usr/bin/env bash\nexit 9\n");
        // What Primus's launcher needs.
        program("rocm-smi", "#!/usr/bin/env bash\n");
        program("pip", "#!/usr/bin/env bash\n");
        Logs.write(home.resolve("rocm/lib/libamdhip64.so"), "");
    }

    /** Puts the stand-in at these places below the root. */
    StandIns install(String... files) {
        Stream.of(files).forEach(file -> write(file, STAND_IN));
        return this;
    }

    /** Puts a file below the root. */
    StandIns write(String file, String content) {
        Logs.write(home.resolve(ROOT.substring(2)).resolve(file), content);
        return this;
    }

    StandIns withNodes(int count) {
        names = "n[1-" + count + "]";
        return this;
    }

    void program(String name, String content) {
        assertThat(Logs.write(home.resolve("bin").resolve(name), content)
                        .toFile()
                        .setExecutable(true))
                .isTrue();
    }

    /** Runs one job, given in YAML's one-line form without its braces. */
    JobResult run(String job) {
        return runAll(job).jobs().get(0);
    }

    RunResult runAll(String job) {
        return run(Suite.read(Logs.write(
                home.resolve("suite.yaml"), "jobs:\n- {" + job.replace("ROOT", "root: \"" + ROOT + "\"") + "}\n")));
    }

    RunResult run(Suite suite) {
        Cluster cluster = Cluster.read(Logs.write(
                home.resolve("cluster.yaml"),
                "{orchestrator: local, nodes: '%2$s', env: {HOME: '%1$s', PATH: '%1$s/bin:$PATH', ROCM_HOME: '%1$s/rocm', CVS_SYSROOT: '%1$s'}}"
                        .formatted(home, names)));
        try (Orchestrator nodes = Orchestrator.open(cluster)) {
            return SuiteRunner.on(nodes)
                    .withRunFolder(Files.createTempDirectory(home, "run"))
                    .run(suite);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What the stand-in was given on a node: {@code arguments}, {@code environment}, {@code file} or {@code fetched}. */
    String saw(String node, String what) {
        try {
            return Files.readString(home.resolve("saw").resolve(node + "." + what))
                    .replace(home.toString(), "~");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
