package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.internal.shared.Release;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class InitCommandTest {
    @TempDir
    Path folder;

    static Stream<String> jobTypes() {
        return Plugins.load().jobTypes().stream().map(TrainingJobFactory::type);
    }

    /** The starter with every setting and threshold that it offers in a comment. */
    static String withEverything(String starter) {
        return starter.replaceAll("(?m)^( +)# ((- \\{?)?[a-z]\\w*: )", "$1$2");
    }

    @ParameterizedTest
    @MethodSource("jobTypes")
    void everyStarterPassesADryRunWithAndWithoutItsOptionalLines(String type) {
        Cli init = Cli.run("init", type);
        Path four = Cli.file(folder, "cluster.yaml", "{orchestrator: local, nodes: 'n[1-4]'}");
        Cli plain = Cli.run("run", "--dry-run", Cli.file(folder, "plain.yaml", init.out()));
        Cli full = Cli.run(
                "run", "--dry-run", "--cluster", four, Cli.file(folder, "full.yaml", withEverything(init.out())));

        assertThat(init.out())
                .startsWith("# ")
                .contains("type: " + type)
                .as("it is written, not generated")
                .doesNotContain("metric: NAME");
        assertThat(withEverything(init.out())).isNotEqualTo(init.out());
        assertThat(List.of(init, plain, full)).isNotEmpty().allSatisfy(run -> {
            assertThat(run.err()).isEmpty();
            assertThat(run.exitCode()).isZero();
        });
    }

    @ParameterizedTest
    @MethodSource("jobTypes")
    void listShowsEveryMetricOfTheFullStarter(String type) {
        Path full = Cli.file(
                folder, "full.yaml", withEverything(Plugins.load().jobType(type).starter()));
        String listed = Cli.run("list", type).out();

        assertThat(Suite.read(full).jobs().get(0).metrics())
                .isNotEmpty()
                .allSatisfy(metric -> assertThat(listed).contains("\n  " + metric.name()));
    }

    @Test
    void listShowsFormsUnitsAndWhatAMetricNeeds() {
        assertThat(Cli.run("list", "rccl").out())
                .containsPattern("max_size +size +No message")
                .containsPattern("collectives +list of text .*Default: \\[all_reduce]")
                .containsPattern("\n  peak_bus_bw +GB/s +Higher is better. Labels: collective[^O]*\n")
                .containsPattern("bus_bw_std .*Only with cycles\\.")
                .containsPattern("bus_bw_share .*Only with nics_per_node and nic_gbps\\.");
    }

    @Test
    void writesANewFileAndNeverOverwrites() {
        Path file = folder.resolve("suite.yaml");

        assertThat(Cli.run("init", "command", "--out", file).exitCode()).isZero();
        Cli again = Cli.run("init", "rccl", "--out", file);

        assertThat(again.exitCode()).isEqualTo(ExitCode.USAGE);
        assertThat(again.err()).contains("exists already");
        assertThat(file).hasContent(Cli.run("init", "command").out());
        assertThat(Cli.run("init", "command", "--out", folder.resolve("no/suite.yaml"))
                        .err())
                .contains("no such file or folder");
    }

    @Test
    void suggestsTheNearestType() {
        Cli init = Cli.run("init", "rcl");

        assertThat(init.exitCode()).isEqualTo(ExitCode.USAGE);
        assertThat(init.out()).isEmpty();
        assertThat(init.err()).contains("'rccl'");
    }

    @Test
    void printsTheVersion() {
        assertThat(Cli.run("--version")).isEqualTo(new Cli(0, "cvs " + Release.version() + "\n", ""));
        assertThat(Release.version()).matches("\\d+\\.\\d+\\.\\d+(-SNAPSHOT)?");
    }
}
