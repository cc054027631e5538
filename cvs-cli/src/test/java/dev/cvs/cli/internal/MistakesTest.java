package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cluster.Cluster;
import dev.cvs.internal.shared.RunPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The slips that newcomers make. Each costs nothing, and says what to do instead. */
class MistakesTest {
    private static final String SUITE =
            "jobs:\n  - name: disk\n    type: command\n    config:\n      run: echo 5\n      metrics: {name: rate, pattern: '(.+)', better: higher}\n";

    @TempDir
    Path folder;

    @BeforeEach
    void writeFiles() {
        Cli.file(folder, "cluster.yaml", "orchestrator: local\nnodes: 'n[1-2]'\n");
        Cli.file(folder, "suite.yaml", SUITE);
    }

    /** An at sign stands for the folder. */
    private Cli cvs(String line) {
        return Cli.run(
                Splitter.on(' ').splitToList(line.replace("@", folder + "/")).toArray());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            rnu                                              | unknown command 'rnu'; did you mean 'run'?
            version                                          | did you mean '--version'?
            run @suite.yaml @cluster.yaml                    | a cluster file is given with --cluster
            run @cluster.yaml                                | is a cluster file, not a suite
            run @suite.yaml --cluster @suite.yaml            | is a suite, not a cluster file
            run @suite.yaml --cluster n[1-4]                 | --cluster takes a file
            run health                                       | cvs init health --out health.yaml
            run @                                            | is a folder; name a file
            run @suite.yaml --set disk.timout=5m             | if you meant 'timeout'
            accept --level fast                              | 'fast' is not one of quick, standard, full
            accept --write @suite.yaml                       | exists already
            exec true --cluster @cluster.yaml                | --cluster must come before the command
            copy --cluster @cluster.yaml @suite.yaml n1:/tmp | write it without a host
            status @                                         | not a run folder
            status @suite.yaml                               | not the result of a run
            verify @suite.yaml rccl                          | the job type comes first
            verify command @suite.yaml                       | These can: dcgm
            verify health @suite.yaml                        | --set KEY=VALUE
            verify rccl @                                    | name the files in it
            diagnose 12345                                   | --slurm-job 12345
            vet --cluster @cluster.yaml --vetted @suite.yaml | is not a list of hosts
            vet --cordoned @suite.yaml --vetted @good --typo | Unknown option
            """)
    void aSlipOnTheCommandLineIsExplained(String line, String words) {
        Cli run = cvs(line);

        assertThat(run.exitCode()).isEqualTo(ExitCode.USAGE);
        assertThat(run.err()).contains(words);
        assertThat(folder.resolve("suite.yaml")).hasContent(SUITE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `      thresholds: []`     | 'thresholds' is a key of a job
            `thresholds: []`           | 'thresholds' is a key of a job
            `    run_on: head`         | 'run_on' belongs under 'config'
            `   timeout: 5m`           | is not indented like the keys beside it
            `    env: a: b`            | put quotes around a value that holds ': '
            `    name: "(\\d+)"`       | use single quotes
            """)
    void aSlipInASuiteIsExplained(String line, String words) {
        Cli.file(folder, "suite.yaml", SUITE + line + "\n");

        assertThat(cvs("run --dry-run @suite.yaml").err()).contains("suite.yaml:7", words);
    }

    @Test
    void noOutputReplacesAFileOfAnotherKind() throws IOException {
        Cli.file(Files.createDirectory(folder.resolve("notes")), "summary.md", "mine");
        cvs("run @suite.yaml --out @first");

        assertThat(cvs("run @suite.yaml --out @notes").err()).contains("has a summary.md");
        assertThat(cvs("compare @first @first --html @suite.yaml").err()).contains("is not a page of CVS");
        assertThat(cvs("vet @suite.yaml --vetted @good --cordoned @bad --out @second --metrics @suite.yaml")
                        .err())
                .contains("is not a file of CVS's metrics");
        assertThat(folder.resolve("notes/summary.md")).hasContent("mine");
        assertThat(folder.resolve("suite.yaml")).hasContent(SUITE);
    }

    @Test
    void anOutputReplacesItsOwnEarlierSelf() {
        cvs("run @suite.yaml --out @first");

        for (int call = 0; call < 2; call++) {
            assertThat(cvs("compare @first @first --html @page.html").exitCode())
                    .isZero();
            assertThat(cvs("history @first --html @page.html").exitCode()).isZero();
            assertThat(cvs("vet @suite.yaml --vetted @good --cordoned @bad --metrics @m.prom --out @vet" + call)
                            .err())
                    .doesNotContain("is not replaced");
        }
    }

    @Test
    void aFinishedRunSaysThatItWasNotResumed() {
        cvs("run @suite.yaml --out @first");

        assertThat(cvs("resume @first/result.json").err())
                .contains("nothing was run", "--failed-in " + folder + "/first'");
    }

    @Test
    void aFailureEndsWithTheNextStep() {
        assertThat(cvs("run @suite.yaml --set run=false --out @first").out())
                .contains("\nNext:    Read its last lines.");
    }

    @Test
    void theStarterOfAClusterIsValid() {
        assertThat(Cluster.parse(cvs("init cluster").out()).nodes()).hasSize(4);
    }

    @Test
    void theResultDocumentStandsForItsFolder() {
        cvs("run @suite.yaml --out @first");

        assertThat(RunPaths.folderOf(folder.resolve("first/result.json"))).isEqualTo(folder.resolve("first"));
        assertThat(cvs("stop @first/result.json").exitCode()).isZero();
    }
}
