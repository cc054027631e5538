package dev.cvs.internal.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Container;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerStartScriptTest {
    @Test
    void aPlainContainerGetsNothingButTheHostsNetwork() {
        assertThat(options(Container.builder())).isEqualTo("--network host");
    }

    @Test
    void presetsAddTheirDevicesAndYieldToOwnLimits() {
        assertThat(options(Container.builder().gpus(Container.Gpus.AMD).rdma(true)))
                .isEqualTo(
                        "--network host --ipc host --device /dev/kfd --device /dev/dri --device /dev/infiniband --group-add video --cap-add IPC_LOCK --ulimit 'memlock=-1'");
        assertThat(options(Container.builder()
                        .gpus(Container.Gpus.NVIDIA)
                        .rdma(true)
                        .putUlimits("memlock", "64")
                        .shmSize(new ByteSize(1024))
                        .privileged(true)))
                .isEqualTo(
                        "--network host --shm-size 1024 --device /dev/infiniband --cap-add IPC_LOCK --ulimit 'memlock=64' --privileged");
    }

    @Test
    void volumesAreQuotedAndTheirHomeIsTheNodes() {
        assertThat(options(Container.builder().addVolumes("~/my data:/data:ro", "/$x")))
                .isEqualTo("--network host -v \"$HOME\"'/my data':/data:ro -v '/$x':'/$x'");
    }

    /** A stand-in for the engine notes how the container is made. No GPU is here, so it is all that these options can meet. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Docker       |                                            | --gpus all
            Docker       | SLURM_JOB_GPUS=2,5 CUDA_VISIBLE_DEVICES=0,1 | --gpus "device=GPU-0,GPU-1"
            Docker       | SLURM_JOB_GPUS=                            | Slurm has given job 7 no GPU
            Manage pods  |                                            | --device nvidia.com/gpu=all
            Manage pods  | SLURM_JOB_GPUS=3 CUDA_VISIBLE_DEVICES=3    | --device nvidia.com/gpu=GPU-3 img
            """)
    void aContainerGetsOnlyTheJobsGpusWhateverDockerReallyIs(
            String help, String slurm, String expected, @TempDir Path bin) throws IOException, InterruptedException {
        Map<String, String> programs = Map.of(
                "docker", "case $1 in --help) echo " + help + ";; create) echo \"$*\"; exit 1;; esac",
                "podman", "exit 1",
                "sinfo", "echo gpu:8",
                "nvidia-smi", "IFS=,; printf 'GPU-%s\\n' $4");
        for (Map.Entry<String, String> program : programs.entrySet()) {
            Path file = Files.writeString(bin.resolve(program.getKey()), "#!/bin/bash\n" + program.getValue());
            assertThat(file.toFile().setExecutable(true)).isTrue();
        }
        Container container = Container.builder()
                .image("img")
                .engine(Container.Engine.DOCKER)
                .sudo(false)
                .gpus(Container.Gpus.NVIDIA)
                .build();
        ProcessBuilder script = new ProcessBuilder(
                "bash",
                "-c",
                (slurm == null ? "" : "SLURM_JOB_ID=7 " + slurm + "\n") + container.runOnceScript(List.of()));
        script.environment().clear();
        script.environment().put("PATH", bin + ":/usr/bin:/bin");

        Process process = script.start();

        assertThat(new String(process.getErrorStream().readAllBytes(), UTF_8)).contains(expected);
        assertThat(process.waitFor()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            engine: apptainer, image: a, user: root        | user cannot be honoured by apptainer
            engine: enroot, image: a, shm_size: 1GiB       | shm_size cannot be honoured by enroot
            engine: enroot, image: a, volumes: 'cache:/c'  | volumes that have a name
            engine: enroot, image: /x.sif                  | must be a squashfs file
            engine: apptainer, image: 'nvcr.io#a/b'        | is for enroot
            engine: docker, image: /x.sif                  | is for apptainer or enroot
            image: /x.sif, privileged: true                | privileged cannot be honoured by apptainer
            """)
    void aKeyThatTheEngineCannotHonourIsRefused(String keys, String message) {
        assertThatThrownBy(() -> Cluster.parse("{orchestrator: local, nodes: n1, container: {" + keys + "}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({
        "ubuntu:24.04, docker://ubuntu:24.04",
        "rocm/pytorch, docker://rocm/pytorch",
        "nvcr.io#nvidia/pytorch:25.01, docker://nvcr.io#nvidia/pytorch:25.01",
        "me@nvcr.io/nvidia/pytorch:25.01, docker://me@nvcr.io#nvidia/pytorch:25.01",
        "dockerd://own:1, dockerd://own:1"
    })
    void enrootTakesNamesAsPyxisDoes(String image, String uri) {
        assertThat(new Enroot().uri(image)).isEqualTo(uri);
    }

    private static String options(Container.Builder container) {
        return String.join(" ", DockerLike.options(container.image("img").build()));
    }
}
