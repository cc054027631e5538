package dev.cvs.internal.container;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.ByteSize;
import dev.cvs.cluster.Container;
import org.junit.jupiter.api.Test;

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

    private static String options(Container.Builder container) {
        return String.join(" ", new ContainerStartScript(container.image("img").build()).options());
    }
}
