package dev.cvs.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cluster.Cluster;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** Holds the schemas against a real validator, and against the readers of the files. */
class SchemaTest {
    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);
    private static final String SUITE_TEXT = Cli.run("schema", "suite").out();
    private static final String CLUSTER_TEXT = Cli.run("schema", "cluster").out();
    private static final Schema SUITE = REGISTRY.getSchema(SUITE_TEXT);
    private static final Schema CLUSTER = REGISTRY.getSchema(CLUSTER_TEXT);

    @TempDir
    Path folder;

    static String complaints(String schema, String yaml) {
        return complaints(REGISTRY.getSchema(schema), yaml);
    }

    private static String complaints(Schema schema, String yaml) {
        Object values = new Yaml().load(yaml);
        JsonNode document = new ObjectMapper().valueToTree(values);
        return schema.validate(document).stream().map(Object::toString).collect(joining("\n"));
    }

    @Test
    void bothAreValidDraft7AndCarryTheHelp() throws IOException {
        Schema draft = REGISTRY.getSchema(SchemaLocation.of("http://json-schema.org/draft-07/schema#"));

        assertThat(draft.validate(new ObjectMapper().readTree(SUITE_TEXT))).isEmpty();
        assertThat(draft.validate(new ObjectMapper().readTree(CLUSTER_TEXT))).isEmpty();
        assertThat(SUITE_TEXT).contains("The longest that the job may take. Default: 1h.");
    }

    @Test
    void refusesAnUnknownKind() {
        assertThat(Cli.run("schema", "job"))
                .isEqualTo(new Cli(ExitCode.USAGE, "", "there is no schema 'job'; choose suite or cluster\n"));
    }

    @Test
    void everyExampleIsValid() throws IOException {
        try (Stream<Path> files = Files.walk(Cli.ROOT.resolve("examples"), 2)) {
            assertThat(files.filter(file -> file.toString().endsWith(".yaml") && !file.endsWith("alerts.yaml")))
                    .hasSizeGreaterThan(10)
                    .allSatisfy(file -> assertThat(complaints(
                                    file.getParent().endsWith("clusters") ? CLUSTER : SUITE, Files.readString(file)))
                            .isEmpty());
        }
    }

    @Test
    void everyStarterIsValid() {
        assertThat(Plugins.load().jobTypes()).isNotEmpty().allSatisfy(factory -> {
            assertThat(complaints(SUITE, factory.starter())).isEmpty();
            assertThat(complaints(SUITE, InitCommandTest.withEverything(factory.starter())))
                    .isEmpty();
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{type: rccl, config: null, needs: null, _note: [1]}",
                "{type: rccl, config: {ranks_per_node: '8', validate: 'No', max_size: 8G, min_size: 4096, pml: OB1}}",
                "{type: rccl, timeout: 1h30m, container: none, watch: kernel-log, env: {A: 1, B: true}}",
                "{type: command, matrix: {run: [a, b]}}",
                "{type: torch-collective, config: {operation: all_reduce}, thresholds: {metric: bus_bw, outlier: 2.5%}}",
                "{type: maxtext, config: {model: m, hf_token: {env: PATH}}}"
            })
    void allowsWhatTheReaderAllows(String job) {
        String suite = "jobs: " + job;

        assertThat(Suite.read(Cli.file(folder, "suite.yaml", suite)).jobs()).isNotEmpty();
        assertThat(complaints(SUITE, suite)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {name: a}                                              | 'type'
            {type: rcl}                                            | /type
            {type: rccl, timeuot: 1h}                              | timeuot
            {type: rccl, timeout: 30}                              | /timeout
            {type: rccl, idle_timeout: 30 minutes}                 | /idle_timeout
            {type: rccl, watch: [kernel]}                          | /watch
            {type: rccl, env: {A: [1]}}                            | /env/A
            {type: rccl, container: {image: a, gpus: intel}}       | /container/gpus
            {type: rccl, locate: {rounds: 3}}                      | metric
            {type: rccl, thresholds: [{metric: time, max: 3us}]}   | /max
            {type: rccl, thresholds: {metric: time, outlier: 25}}  | /outlier
            {type: rccl, config: {run: a}}                         | run
            {type: rccl, config: {max_size: large}}                | /max_size
            {type: rccl, config: {cycles: 1.5}}                    | /cycles
            {type: rccl, config: {validate: maybe}}                | /validate
            {type: command}                                        | config
            {type: command, config: null}                          | /config
            {type: command, config: {run_on: head}}                | run
            {type: health, config: {gpu: {cuont: 8}}}              | cuont
            """)
    void refusesWhatTheReaderRefuses(String job, String named) {
        String suite = "jobs: [" + job + "]";

        assertThatThrownBy(() -> Suite.read(Cli.file(folder, "suite.yaml", suite)))
                .isInstanceOf(ConfigException.class);
        assertThat(complaints(SUITE, suite)).contains(named);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {nodes: a, orchestrator: pbs}  | /orchestrator
            {nodes: a, port: ssh}          | /port
            {nodes: [{name: a, rak: r1}]}  | rak
            {nodes: [{rack: r1}]}          | name
            {nodes: a, jobs: []}           | jobs
            """)
    void refusesTheClustersThatTheReaderRefuses(String cluster, String named) {
        assertThatThrownBy(() -> Cluster.read(Cli.file(folder, "cluster.yaml", cluster)))
                .isInstanceOf(ConfigException.class);
        assertThat(complaints(CLUSTER, cluster)).contains(named);
        assertThat(complaints(CLUSTER, "nodes: ['a[1-2]', {name: b, rack: 1}]\npassword: {env: P}"))
                .isEmpty();
    }
}
