package dev.cvs.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.command.CommandConfig;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuiteFileTest {
    private static final String SWEEP = """
            name: sweep
            _shared: &limits {timeout: 90s, idle_timeout: 1m}
            jobs:
              - name: first
                type: command
                <<: *limits
                nodes: n[1-2]
                env: {ANSWER: no, ZIP: 08, VERSION: 1.10, HF_TOKEN: hunter2}
                container: {image: "img:1", gpus: amd, volumes: /data, registry: {username: u, password_file: ~/pw}}
                matrix:
                  run_on: [all, head]
                  channels: [{MIN: 8, MAX: 8}, {MIN: 16, MAX: 16}]
                config:
                  run: echo
                  metrics: {name: rate, pattern: '(\\S+)', better: higher}
                thresholds:
                  - {metric: rate, min: "1"}
                  - {metric: rate, outlier: 25%, where: {MIN: 16}}
              - {type: command, needs: first, container: none, config: {run: "true"}}
            """;

    @TempDir
    Path folder;

    @Test
    void expandsAMatrixWithPairedAxesAndGivesEachCellItsGates() throws IOException {
        List<JobSpec> jobs = read("suite.yaml", SWEEP).jobs();

        assertThat(jobs)
                .extracting(JobSpec::title, job -> job.thresholds().size())
                .containsExactly(
                        tuple("first[run_on=all,MIN=8,MAX=8]", 1),
                        tuple("first[run_on=all,MIN=16,MAX=16]", 2),
                        tuple("first[run_on=head,MIN=8,MAX=8]", 1),
                        tuple("first[run_on=head,MIN=16,MAX=16]", 2),
                        tuple("command", 0));
        JobSpec last = jobs.get(3);
        assertThat(((CommandConfig) last.config()).runOn()).isEqualTo(CommandConfig.RunOn.HEAD);
        assertThat(last.env())
                .contains(entry("MAX", "16"), entry("ANSWER", "no"), entry("ZIP", "08"), entry("VERSION", "1.10"));
        assertThat(last.timeout()).hasSeconds(90);
        assertThat(last.nodes()).containsExactly("n1", "n2");
        assertThat(jobs.get(4).onHost()).isTrue();
    }

    @Test
    void theResolvedSuiteReadsBackTheSameButForSecrets() throws IOException {
        Suite suite = read("suite.yaml", SWEEP);

        assertThat(suite.toYaml() + suite).doesNotContain("hunter2");
        assertThat(read("again.yaml", suite.toYaml()).jobs())
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("origin")
                .isEqualTo(
                        read("masked.yaml", SWEEP.replace("hunter2", "'***'")).jobs());
    }

    @Test
    void theCellsOfAnAxisThatMayBeASecretStayApartInTheResolvedSuite() throws IOException {
        Suite suite = read("suite.yaml", "jobs: [{type: command, config: {run: x}, matrix: {MAX_TOKEN_LEN: [1, 2]}}]");

        assertThat(read("again.yaml", suite.toYaml()).jobs())
                .extracting(JobSpec::title)
                .containsExactly("command[MAX_TOKEN_LEN=1]", "command[MAX_TOKEN_LEN=2]");
    }

    @Test
    void listsEveryProblemWithItsLineAndTheNearestValidName() {
        assertThat(problems("suite.yaml", """
                jobs:
                  - name: a
                    type: command
                    timout: 5m
                    idle_timeout: 90
                    config:
                      rum: echo
                  - name: b
                    type: comand
                    needs: [aa]
                  - name: c
                    type: command
                    nodes: n[3-1]
                    config: {run: x, metrics: [{name: seconds, pattern: '(x)'}]}
                    thresholds:
                      - {metric: second, max: 2}
                      - {metric: seconds, max: }
                      - {metric: seconds, min: 3, max: 2}
                      - {metric: seconds, outlier: 25}
                      - {metric: seconds, where: {size: 1}}
                    name: d
                """))
                .containsExactly(
                        "suite.yaml:4: unknown key 'timout'; did you mean 'timeout'?",
                        "suite.yaml:5: idle_timeout: '90' is not a time; give a unit, as in 90s, 30m or 2h",
                        "suite.yaml:7: unknown key 'rum'; did you mean 'run'?",
                        "suite.yaml:9: unknown job type 'comand'; did you mean 'command'?",
                        "suite.yaml:10: needs: unknown earlier job 'aa'; did you mean 'a'?",
                        "suite.yaml:13: range '3-1' in host list 'n[3-1]' runs backwards",
                        "suite.yaml:16: unknown metric 'second'; did you mean 'seconds'?",
                        "suite.yaml:17: max takes a single value, but has nothing",
                        "suite.yaml:18: min is above max",
                        "suite.yaml:19: outlier: '25' is not a percentage; write it like 25%",
                        "suite.yaml:20: where: unknown label 'size'; there are none to choose from",
                        "suite.yaml:21: key 'name' is given twice; the first is on line 11");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                                         | needs the key 'jobs'
            jobs: []                                                                   | at least one job
            - a                                                                        | takes keys and values, but has a list
            jobs: [{type: command}]                                                    | config needs the key 'run'
            jobs: [{type: command, config: {run: ' '}}]                                | run is empty
            jobs: [{type: command, nodes: [], config: {run: x}}]                       | host list is empty
            jobs: [{type: command, nodes: n[1-2], config: {run: x}}]                   | put quotes around a host list
            jobs: [{type: command, watch: x, config: {run: x}}]                        | unknown watcher 'x'
            jobs: [{type: command, env: {CVS_JOB_ID: x}, config: {run: x}}]            | cannot set CVS_JOB_ID
            jobs: [{type: command, matrix: {A: []}, config: {run: x}}]                 | has no values
            jobs: [{type: command, matrix: {A: [1, 1]}, config: {run: x}}]             | already a job named 'command[A=1]'
            jobs: [{type: command, matrix: {size: [1]}, config: {run: x}}]             | write env.size
            jobs: [{type: command, container: {gpus: amd}, config: {run: x}}]          | needs an image
            jobs: [{type: command, thresholds: gone.yaml, config: {run: x}}]           | gone.yaml: no such file
            jobs: [{type: command, config: {run: x, metrics: {name: m, pattern: x}}}]  | needs a group
            jobs: [{type: command, config: {run: x, metrics: {name: m, pattern: (}}}]  | not a valid RE2
            jobs: &loop [*loop]                                                        | nested more than
            jobs: [{type: command, matrix: {A: 1}, thresholds: {metric: m, where: {A: 2}}, config: {run: x, metrics: {name: m, pattern: (x)}}}] | matches no cell
            """)
    void refuses(String text, String cause) {
        assertThat(problems("suite.yaml", text))
                .singleElement()
                .asString()
                .startsWith("suite.yaml:1: ")
                .contains(cause);
    }

    @Test
    void takesThresholdsFromAFileBesideItAndBlamesThatFile() throws IOException {
        String suite =
                "jobs: [{type: command, thresholds: limits.yaml, config: {run: x, metrics: {name: rate, pattern: (x)}}}]";
        Files.writeString(folder.resolve("limits.yaml"), "thresholds:\n  - {metric: rate, min: 2}\n");
        assertThat(read("suite.yaml", suite).jobs().get(0).thresholds())
                .containsExactly(Threshold.on("rate").min(2).build());

        Files.writeString(folder.resolve("limits.yaml"), "\n- {metric: rat}\n");
        assertThat(problems("suite.yaml", suite))
                .containsExactly("limits.yaml:2: unknown metric 'rat'; did you mean 'rate'?");
        Files.writeString(folder.resolve("limits.yaml"), "# none yet\n");
        assertThat(problems("suite.yaml", suite)).containsExactly("limits.yaml:1: the file holds no thresholds");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsJsonWithTabsAsWindowsSavesIt(String charset) throws IOException {
        String json = "\uFEFF{\r\n\t\"jobs\": [{\"type\": \"command\", \"config\": {\"run\": \"echo ü \\/\"}}]\r\n}";
        Path file = Files.write(folder.resolve("suite.json"), json.getBytes(charset));

        assertThat(Suite.read(file).jobs().get(0).config())
                .isEqualTo(CommandConfig.builder().run("echo ü /").build());
    }

    @Test
    void aSyntaxErrorHasItsLine() {
        assertThat(problems("suite.yaml", "name:\u00A0x\njobs: []"))
                .singleElement()
                .asString()
                .contains("no-break spaces");
        assertThat(problems("suite.json", "{\n\"jobs\": [,]}"))
                .singleElement()
                .asString()
                .startsWith("suite.json:2: not valid JSON");
        assertThat(problems("suite.yaml", "jobs:\n\t- a"))
                .singleElement()
                .asString()
                .startsWith("suite.yaml:2: not valid YAML");
    }

    private Suite read(String name, String text) throws IOException {
        return Suite.read(Files.writeString(folder.resolve(name), text));
    }

    private List<String> problems(String name, String text) {
        ConfigException refusal = catchThrowableOfType(ConfigException.class, () -> read(name, text));
        assertThat(refusal).isNotNull();
        return Lists.transform(refusal.problems(), problem -> problem.replace(folder + "/", ""));
    }
}
