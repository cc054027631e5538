package dev.cvs.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Ascii;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.State;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.OrchestratorContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Docker, Podman both rootless and under sudo, and Apptainer as an ordinary user, with the image that the lab builds. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class ContainerLabTest {
    private static final String IMAGE = "localhost/lab:1";
    private static final List<String> NODES = List.of("lab1", "lab2");

    @TempDir
    Path folder;

    @Nested
    class InDocker extends OrchestratorContract {
        @Override
        protected Orchestrator open() {
            return ContainerLabTest.open(container(Container.Engine.DOCKER));
        }

        @Override
        protected Optional<Orchestrator> openWithUnreachableNode() {
            Node dead =
                    Node.builder().name("dead").address("10.77.0.12").port(9).build();
            return Optional.of(Orchestrator.open(
                    cluster(container(Container.Engine.DOCKER)).addNodes(dead).build()));
        }
    }

    @Nested
    class InApptainer extends OrchestratorContract {
        @Override
        protected Orchestrator open() {
            return ContainerLabTest.open(Container.builder().image("/mnt/images/lab.sif"));
        }

        @Override
        protected Optional<Orchestrator> openWithUnreachableNode() {
            Node dead =
                    Node.builder().name("dead").address("10.77.0.12").port(9).build();
            return Optional.of(Orchestrator.open(cluster(container(Container.Engine.APPTAINER))
                    .addNodes(dead)
                    .build()));
        }
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(Lab.leftovers()).isEmpty();
        assertThat(NODES)
                .isNotEmpty()
                .allSatisfy(node ->
                        assertThat(Lab.on(node, "docker ps -aq; podman ps -aq")).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "podman"})
    void jobsShareOneContainerFromAGzippedArchiveAndCanAskForTheHost(String engine) {
        Lab.on("lab1", engine + " rmi -f " + IMAGE + " || true");

        Cli run = run(
                "container: {engine: " + engine
                        + ", archive: /mnt/images/lab.tar.gz, env: {A: container, B: container}}",
                """
                jobs:
                  - {name: first, type: command, nodes: lab1, env: {B: job}, config: {run: "mkdir -p d/e; touch d/e/f /mark; echo $FROM_IMAGE $A $B | cat - /in-image"}}
                  - {name: second, type: command, nodes: lab1, config: {run: test -e /mark}}
                  - {name: bare, type: command, nodes: lab1, container: none, config: {run: test ! -e /in-image}}
                """);

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(folder.resolve("run/first/lab1.log")).hasContent("yes container job\ninside");
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "PODMAN", "APPTAINER"})
    void aTimeoutEndsTheProcessesInsideAndAnExitCodeComesOut(Container.Engine engine) {
        try (Orchestrator cluster = open(container(engine))) {
            Orchestrator job = cluster.on(List.of("lab1")).forJob("inside", Map.of());

            assertThat(job.exec(Command.of("exit 5")).get(0).exitCode()).hasValue(5);
            assertThat(job.exec(Command.of("(setsid sleep 308 &); exec env -i sleep 308")
                                    .withTimeout(Duration.ofSeconds(4)))
                            .get(0)
                            .state())
                    .isEqualTo(State.TIMED_OUT);
            assertThat(Lab.on("lab1", "pgrep -cfx 'sleep 308' || true")).isEqualTo("0\n");
            assertThat(job.cleanUp()).isNotEmpty().allMatch(ExecResult::succeeded);
        }
    }

    @Test
    void theHostAndTheContainerShareTheWorkFolderAndOtherPathsAreTheContainers() throws IOException {
        Path source = Files.createDirectories(folder.resolve("tree/sub"));
        Files.writeString(source.resolve("f"), "sent");
        try (Orchestrator cluster = open(container(Container.Engine.DOCKER))) {
            Orchestrator job = cluster.forJob("shared", Map.of());
            job.host().exec(Command.of("echo 'cat /in-image' >script"));

            assertThat(job.exec(Command.of("bash script")))
                    .extracting(ExecResult::stdout)
                    .containsExactly("inside\n", "inside\n");
            assertThat(job.upload(folder.resolve("tree"), "/opt/")).isNotEmpty().allMatch(ExecResult::succeeded);
            assertThat(job.download("/opt/tree", folder)).isNotEmpty().allMatch(ExecResult::succeeded);
            assertThat(folder.resolve("lab2/tree/sub/f")).hasContent("sent");
            assertThat(job.host().exec(Command.of("test ! -e /opt/tree")))
                    .isNotEmpty()
                    .allMatch(ExecResult::succeeded);
            assertThat(job.download("/absent", folder))
                    .extracting(ExecResult::state)
                    .containsOnly(State.BROKEN);
        }
    }

    @Test
    void aContainerIsLabelledAndUnprivilegedAndGetsWhatWasAskedFor() {
        Lab.on(
                "lab1",
                "mkdir -p '/tmp/my data' && echo mounted >'/tmp/my data/f'; [ -e /srv/gpu ] || mknod /srv/gpu c 1 3");
        Container.Builder container = container(Container.Engine.DOCKER)
                .name("asked")
                .addVolumes("/tmp/my data:/data:ro")
                .addDevices("/srv/gpu:/dev/kfd")
                .putUlimits("nofile", "77")
                .addGroupAdd("video");
        try (Orchestrator cluster = open(container)) {
            assertThat(cluster.on(List.of("lab1"))
                            .exec(Command.of("cat /data/f; test -c /dev/kfd && ulimit -n; id -Gn"))
                            .get(0)
                            .stdout())
                    .isEqualTo("mounted\n77\nroot video\n");
            assertThat(
                            Lab.on(
                                    "lab1",
                                    "docker inspect -f '{{.HostConfig.Privileged}} {{.HostConfig.CapAdd}} {{len (index .Config.Labels \"dev.cvs.run\")}}' asked"))
                    .isEqualTo("false [] 12\n");
            assertThat(cluster.exec(Command.of("true")).get(1).describe())
                    .contains("/srv/gpu, which the container is to get, does not exist");
        }
    }

    @Test
    void someoneElsesContainerIsNeverRemovedButCanBeAttachedTo() {
        Lab.on(
                "lab1",
                "docker load -qi /mnt/images/lab.tar && docker run -d --name theirs --network host " + IMAGE
                        + " sleep 999");
        try {
            try (Orchestrator cluster = open(container(Container.Engine.DOCKER).name("theirs"))) {
                assertThat(cluster.exec(Command.of("true")))
                        .extracting(ExecResult::describe)
                        .containsExactly(
                                "could not be run: no container: a container named theirs exists and is not this run's; remove it or choose another name",
                                "exited with 0");
            }
            Cli run = run(
                    "container: {name: theirs, lifetime: attach}",
                    "jobs: [{type: command, nodes: 'lab[1-2]', config: {run: 'sleep 309 & cat /in-image'}}]");

            assertThat(run.out())
                    .contains(
                            "PASS lab1",
                            "ERROR lab2: could not be run: no container: the container theirs is not running");
            assertThat(
                            Lab.on(
                                    "lab1",
                                    "docker exec theirs find /tmp -mindepth 2; pgrep -cfx 'sleep 999'; pgrep -fx 'sleep 309' || true"))
                    .isEqualTo("1\n");
        } finally {
            Lab.on("lab1", "docker rm -f theirs");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "PODMAN"})
    void aPersistentContainerOutlivesRunsUnlessItsSettingsChange(Container.Engine engine) {
        Container.Builder kept = container(engine).name("kept").lifetime(Container.Lifetime.PERSISTENT);
        try {
            assertThat(once(kept, "echo installed >/mark").succeeded()).isTrue();
            assertThat(once(kept, "cat /mark").stdout()).isEqualTo("installed\n");
            assertThat(once(kept.addCapAdd("IPC_LOCK"), "true").describe()).contains("was made with other settings");
        } finally {
            Lab.on("lab1", Ascii.toLowerCase(engine.name()) + " rm -f kept");
        }
    }

    @Test
    void anUnpackedImageKeepsItsOwnHomeBetweenRunsIfItIsPersistent() {
        Container.Builder kept =
                container(Container.Engine.APPTAINER).name("kept").lifetime(Container.Lifetime.PERSISTENT);
        try {
            assertThat(once(kept, "test ! -e ~/.ssh && echo installed >~/mark").succeeded())
                    .isTrue();
            assertThat(once(kept, "cat ~/mark").stdout()).isEqualTo("installed\n");
            assertThat(once(kept.addVolumes("/srv"), "true").describe()).contains("was made with other settings");
        } finally {
            Lab.on("lab1", "rm -rf /tmp/cvs-2300/kept");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "PODMAN"})
    void aBareNumberServesAsTheUserWithoutRoot(Container.Engine engine) {
        ExecResult result =
                once(container(engine).sudo(false).user("2300"), "touch made && id -u && id -un >/dev/null");

        assertThat(result.stdout()).as(result.explain()).isEqualTo("2300\n");
        assertThat(result.succeeded()).isTrue();
    }

    @Test
    void aDockerThatIsPodmanIsTakenForPodman() {
        Lab.on(
                "lab1",
                "mkdir -p /tmp/shim; printf '#!/bin/sh\\necho Emulate Docker CLI >&2; exec podman \"$@\"' >/tmp/shim/docker; chmod +x /tmp/shim/docker");
        Cluster shimmed = cluster(container(Container.Engine.DOCKER).name("shimmed"))
                .nodes(Lab.cluster().nodes().subList(0, 1))
                .env(Map.of("PATH", "/tmp/shim:$PATH"))
                .build();
        try (Orchestrator cluster = Orchestrator.open(shimmed)) {
            assertThat(cluster.exec(Command.of("cat /in-image")))
                    .extracting(ExecResult::stdout, ExecResult::stderr)
                    .containsExactly(tuple("inside\n", ""));
            assertThat(Lab.on("lab1", Lab.AS_TESTER + "podman ps --format {{.Names}} 2>/dev/null"))
                    .isEqualTo("shimmed\n");
        }
    }

    @Test
    void aContainerThatSomeoneStopsIsNoFaultOfTheNode() {
        try (Orchestrator cluster = open(container(Container.Engine.DOCKER).name("stopped"))) {
            Orchestrator node = cluster.on(List.of("lab1"));
            assertThat(node.exec(Command.of("true"))).isNotEmpty().allMatch(ExecResult::succeeded);
            Lab.on("lab1", "docker kill stopped");

            assertThat(node.exec(Command.of("true"))
                            .get(0)
                            .finding()
                            .orElseThrow()
                            .verdict())
                    .isEqualTo(Verdict.ERROR);
        }
    }

    @Test
    void anArchiveThatHoldsAnotherImageIsRefused() {
        assertThat(once(container(Container.Engine.DOCKER).image("localhost/lab"), "true")
                        .describe())
                .endsWith("holds localhost/lab:1, not localhost/lab");
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "PODMAN", "APPTAINER"})
    void aPrivateImageIsPulledWithAPasswordFileAndNoLoginIsKept(Container.Engine engine) {
        String image = "127.0.0.1:5000/private:1";
        String registry = Lab.on("lab1", """
                set -e; mkdir -p /srv/registry; cd /srv/registry; echo s3cret >/tmp/right; echo nope >/tmp/wrong; htpasswd -Bbn ops s3cret >users
                echo '{version: 0.1, storage: {filesystem: {rootdirectory: data}}, http: {addr: "127.0.0.1:5000"}, auth: {htpasswd: {realm: lab, path: users}}}' >config.yml
                docker-registry serve config.yml </dev/null >log 2>&1 & echo $!
                exec >/dev/null 2>&1
                timeout 30 bash -c 'until docker --config pusher login -u ops --password-stdin 127.0.0.1:5000 </tmp/right; do sleep 0.2; done'
                docker load -i /mnt/images/lab.tar; docker tag localhost/lab:1 IMAGE; docker --config pusher push IMAGE; docker rmi IMAGE; podman rmi -i IMAGE
                """.replace("IMAGE", image)).strip();
        try {
            Function<String, Container.Builder> with = file -> Container.builder()
                    .engine(engine)
                    .sudo(engine == Container.Engine.PODMAN)
                    .image(image)
                    .registry(new Container.Login(Optional.empty(), "ops", file));

            assertThat(once(with.apply("/tmp/wrong"), "true").describe())
                    .containsPattern("logging in to 127.0.0.1:5000|(?i)unauthorized|authentication required");
            assertThat(once(with.apply("/tmp/right"), "cat /in-image").stdout()).isEqualTo("inside\n");
            assertThat(once(
                                    Container.builder()
                                            .engine(engine)
                                            .sudo(engine == Container.Engine.PODMAN)
                                            .image(image)
                                            .pull(Container.Pull.ALWAYS),
                                    "true")
                            .describe())
                    .containsPattern("(pulling |unpacking docker://)" + image);
        } finally {
            Lab.on("lab1", "kill " + registry);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "docker",
                "podman, sudo: true",
                "podman, sudo: false, user: 2300",
                "apptainer",
                "docker, user: 2300"
            })
    void rcclRunsAcrossContainersWithAKeyOfItsOwn(String engine) {
        Lab.NODES.forEach(node -> Lab.on(
                node,
                "echo 'test -e /in-image -a ! -e ~/.ssh -a \"$FROM_IMAGE\" = yes || exit 9' >/mnt/in-container.sh"));
        String container = "container: {engine: " + engine + ", archive: /mnt/images/lab.tar, image: '" + IMAGE
                + "', volumes: ['/usr:/usr:ro', '/etc:/etc:ro', /mnt]}";

        Cli run = run(
                "",
                SshLabTest.RCCL
                        .formatted("", 1, "env_script: /mnt/in-container.sh")
                        .replace("timeout: 2m", "nodes: lab[1-3]\n    " + container));

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(run.out()).contains("PASS lab[1-3]");
        assertThat(Lab.on("lab3", "pgrep -cf cvs-ssh-[r] || true")).isEqualTo("0\n");
    }

    private Cli run(String clusterLines, String suite) {
        String cluster = "{env: {PATH: '%s'}, user: tester, key: %s/id, known_hosts: %s/known_hosts, nodes: [%s], %s}"
                .formatted(
                        Lab.PATH_WITH_APPTAINER,
                        Lab.folder(),
                        Lab.folder(),
                        Lab.cluster().nodes().stream()
                                .map(node -> "{name: " + node.name() + ", address: " + node.address() + "}")
                                .collect(joining(", ")),
                        clusterLines);
        return Cli.run(
                "run",
                Cli.file(folder, "suite.yaml", suite),
                "--cluster",
                Cli.file(folder, "cluster.yaml", cluster),
                "--out",
                folder.resolve("run"));
    }

    private static ExecResult once(Container.Builder container, String script) {
        try (Orchestrator cluster = Orchestrator.open(
                cluster(container).nodes(Lab.cluster().nodes().subList(0, 1)).build())) {
            return cluster.exec(Command.of(script)).get(0);
        }
    }

    private static Container.Builder container(Container.Engine engine) {
        return Container.builder()
                .engine(engine)
                .sudo(engine == Container.Engine.PODMAN)
                .image(IMAGE)
                .archive("/mnt/images/lab.tar");
    }

    private static Cluster.Builder cluster(Container.Builder container) {
        return Cluster.builder()
                .from(Lab.cluster())
                .putEnv("PATH", Lab.PATH_WITH_APPTAINER)
                .putEnv("APPTAINER_NO_HTTPS", "true")
                .nodes(Lab.cluster().nodes().subList(0, 2))
                .container(container.build());
    }

    private static Orchestrator open(Container.Builder container) {
        return Orchestrator.open(cluster(container).build());
    }
}
