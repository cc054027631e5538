package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import com.sun.net.httpserver.HttpServer;
import dev.cvs.Plugins;
import dev.cvs.Secret;
import dev.cvs.cluster.Cluster;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plants secrets, runs every job type that takes one against programs that print them, and looks for them everywhere. */
class SecretsTest {
    private static final String SUITE = """
            _train: &train {root: ~/code, model: llama3, model_size: 8}
            _serve: &serve {model: org/name, sweep: {input_len: 8, output_len: 8, concurrency: 1}}
            jobs:
            - {type: megatron, config: {<<: *train, hf_token_file: ~/hub-token}}
            - {type: primus, config: {root: ~/code, backend: megatron, experiment: e.yaml, hf_token: {file: token}}}
            - {type: torchtitan, config: {root: ~/code, model: llama3, flavor: 8B, tokenizer: ~/code, hf_token: TOKEN}}
            - {type: torchrun, config: {hf_token: TOKEN}}
            - {type: maxtext, config: {root: ~/code, model: m, hf_token: TOKEN}}
            - {type: vllm, config: {<<: *serve, allow_download: true, hf_token_file: ~/hub-token}}
            - {type: sglang, config: {<<: *serve, allow_download: true, hf_token: TOKEN}}
            - {type: openai, config: {<<: *serve, command: vllm, api_key: API_KEY}}
            - {name: remote, type: openai, config: {<<: *serve, url: 'URL', api_key: API_KEY}}
            - {type: command, env: {DB_PASSWORD: JOB_PASSWORD}, config: {run: vllm}}
            - name: private
              type: command
              container: {image: 'registry.invalid/a:1', engine: docker, sudo: false, registry: {username: me, password_file: ~/registry}}
              config: {run: 'true'}
            """;

    private final Map<String, String> planted = Maps.toMap(
            List.of("TOKEN", "API_KEY", "JOB_PASSWORD", "SITE_SECRET", "LOGIN", "REGISTRY", "HUB"),
            name -> (name.equals("HUB") ? "hf_ab" : "")
                    + UUID.randomUUID().toString().replace("-", ""));

    @TempDir
    Path home;

    @Test
    void noSecretIsInAProcessListingALogTheRunFolderAMessageOrAPlan() throws IOException {
        install();
        HttpServer server = serverThatQuotesTheKey();
        List<Cli> runs = new ArrayList<>();
        try {
            int port = server.getAddress().getPort();
            Path suite = write("suite.yaml", SUITE.replace("URL", "http://127.0.0.1:" + port));
            Path cluster = write(
                    "cluster.yaml",
                    "{orchestrator: local, nodes: n1, work_dir: '%1$s', env: {HOME: '%1$s', ROCM_HOME: '%1$s', PATH: '%1$s/bin:$PATH', SITE_TOKEN: SITE_SECRET}}"
                            .formatted(home));
            // The web server is no SSH server, so this login fails.
            Path remote = write(
                    "ssh.yaml",
                    "{nodes: 127.0.0.1, port: " + port
                            + ", password: LOGIN, connect_timeout: 1s, ssh_config: /dev/null, known_hosts: none}");
            runs.add(Cli.run("run", suite, "--cluster", cluster, "--out", home.resolve("run")));
            runs.add(Cli.run("run", suite, "--cluster", cluster, "--dry-run"));
            runs.add(Cli.run("run", suite, "--cluster", remote, "--dry-run", "--json"));
            runs.add(Cli.run("exec", "--cluster", remote, "true"));
            runs.add(Cli.run(
                    "run",
                    write("bad.yaml", "jobs: [{type: openai, config: {hf_tokn: TOKEN, api_key: [API_KEY]}}]"),
                    "--cluster",
                    write("bad.json", "{\"password\": xLOGIN}")));
            assertThat(runs.stream().map(Cli::exitCode)).as("%s", runs).containsExactly(1, 0, 0, 3, 2);
            runs.add(new Cli(0, Suite.read(suite).toString(), Cluster.read(cluster) + " " + Cluster.read(remote)));
        } finally {
            server.stop(0);
        }

        assertThatEachProgramGotItsSecret(runs.get(0));
        Map<String, String> places = new TreeMap<>(Map.of("the terminal", runs.toString()));
        places.put("seen", Files.readString(home.resolve("seen"), ISO_8859_1));
        try (Stream<Path> files = Files.walk(home.resolve("run"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                places.put(home.relativize(file).toString(), Files.readString(file, ISO_8859_1));
            }
        }
        assertThat(places.get("seen")).contains("bin/vllm", "--password-stdin");
        planted.forEach((name, secret) -> assertThat(
                        Maps.filterValues(places, text -> text.contains(secret)).keySet())
                .as(name)
                .isEmpty());
    }

    private void assertThatEachProgramGotItsSecret(Cli run) {
        Map<String, String> expected = Splitter.on(' ')
                .withKeyValueSeparator('=')
                .split("megatron=HUB primus=TOKEN torchtitan=TOKEN torchrun=TOKEN maxtext=TOKEN vllm=HUB sglang=TOKEN"
                        + " openai=API_KEY command=JOB_PASSWORD registry=REGISTRY remote=API_KEY");
        expected.forEach((job, secret) -> assertThat(home.resolve("got").resolve(job))
                .as("%s: %s", job, run.out())
                .content()
                .contains(planted.get(secret)));
        assertThat(Plugins.load().jobTypes().stream()
                        .filter(type -> Stream.of(type.configClass().getMethods())
                                .anyMatch(key ->
                                        key.getGenericReturnType().getTypeName().contains(Secret.class.getName())))
                        .map(TrainingJobFactory::type))
                .as("the job types that take a secret")
                .isNotEmpty()
                .isSubsetOf(expected.keySet());
    }

    private void install() throws IOException {
        String telltale = Resources.toString(Resources.getResource(SecretsTest.class, "telltale.sh"), UTF_8);
        for (String program : List.of(
                "bin/torchrun",
                "bin/python",
                "bin/python3",
                "bin/vllm",
                "bin/docker",
                "bin/amd-smi",
                "bin/rocm-smi",
                "bin/pip",
                "lib/stand-in",
                "bin/nvidia-smi",
                "code/examples/llama/train_llama3.sh",
                "code/runner/primus-cli",
                "code/e.yaml",
                "code/torchtitan/train.py",
                "code/src/MaxText/train.py")) {
            Files.createDirectories(home.resolve(program).getParent());
            assertThat(Cli.file(home, program, telltale).toFile().setExecutable(true))
                    .isTrue();
        }
        Files.createDirectory(home.resolve("got"));
        write("token", "TOKEN\r\n");
        write("hub-token", "HUB\r\n");
        write("registry", "REGISTRY\n");
    }

    private HttpServer serverThatQuotesTheKey() throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", exchange -> {
            // It is ready at once, and refuses what it is then asked.
            boolean ready = exchange.getRequestMethod().equals("GET");
            String body = ready
                    ? "{\"data\": [{\"id\": \"org/name\"}]}"
                    : "{\"error\": \"wrong key " + exchange.getRequestHeaders().getFirst("Authorization") + "\"}";
            Files.writeString(home.resolve("got/remote"), body, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            exchange.sendResponseHeaders(ready ? 200 : 401, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        return server;
    }

    /** Writes a file with each secret in place of its name. */
    private Path write(String name, String text) {
        return Cli.file(
                home,
                name,
                java.util.regex.Pattern.compile("(?<![A-Z_])(" + String.join("|", planted.keySet()) + ")\\b")
                        .matcher(text)
                        .replaceAll(found -> planted.get(found.group())));
    }
}
