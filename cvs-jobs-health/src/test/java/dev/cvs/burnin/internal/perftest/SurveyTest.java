package dev.cvs.burnin.internal.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.burnin.PerftestConfig;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The survey in a real shell, on a pretend sysfs with a RoCE port and an InfiniBand port. */
class SurveyTest {
    private static final String ROCE = "sys/class/infiniband/roce0/ports/1/";
    private static final String HELP = "echo --use_rocm --use_rocm_dmabuf --bind_source_ip";

    @TempDir
    Path folder;

    private final PerftestConfig.Builder config = PerftestConfig.builder();

    @BeforeEach
    void node() throws IOException {
        write(ROCE + "state", "4: ACTIVE");
        write(ROCE + "link_layer", "Ethernet");
        write(ROCE + "gids/0", "fe80:0000:0000:0000:5054:00ff:fe00:0201");
        write(ROCE + "gids/1", "0000:0000:0000:0000:0000:ffff:0a01:00fe");
        write(ROCE + "gids/2", "0000:0000:0000:0000:0000:ffff:0a02:0009");
        write(ROCE + "gid_attrs/ndevs/1", "eth2");
        write(ROCE + "gid_attrs/ndevs/2", "eth2.100");
        write("sys/class/infiniband/ib0/ports/1/state", "4: ACTIVE");
        write("sys/class/infiniband/ib0/device/net/ibp1/dev_port", "0");
        write("sys/class/kfd/kfd/topology/nodes/1/properties", "drm_render_minor 128");
        write("bin/ip", "#!/bin/sh\necho '    inet 10.3.0.7/16 brd 10.3.255.255 scope global ibp1'");
        write("bin/ib_write_bw", "#!/bin/sh\n" + HELP);
    }

    @Test
    void eachPortHasItsOwnAddressAndTheGidIndexChoosesAmongSeveral() {
        config.rdmaCm(true);

        assertThat(NodeAdapters.read(survey()).addresses())
                .isEqualTo(Map.of(
                        "roce0", new NodeAdapters.Address("eth2", "10.1.0.254"),
                        "ib0", new NodeAdapters.Address("ibp1", "10.3.0.7")));
        config.gidIndex(2);
        assertThat(NodeAdapters.read(survey()).addresses())
                .containsEntry("roce0", new NodeAdapters.Address("eth2.100", "10.2.0.9"));
    }

    @Test
    void aGidIndexThatIsNotSetIsNoticedButALinkLocalOneServes() {
        config.gidIndex(7);
        assertThat(NodeAdapters.read(survey()).unfit()).containsEntry("roce0", "has no GID at gid_index 7");

        config.gidIndex(0);
        assertThat(NodeAdapters.read(survey()).unfit()).isEmpty();

        config.rdmaCm(true);
        assertThat(NodeAdapters.read(survey()).unfit().get("roce0")).contains("no IPv4 address", "rdma_cm");
    }

    @Test
    void dmaBufIsUsedWithRocmOnlyWherePerftestWouldAcceptTheKernel() throws IOException {
        config.gpuMemory(PerftestConfig.GpuMemory.ROCM);
        write("proc/kallsyms", "0 T dma_buf_move_notify\n0 T pci_p2pdma_add_resource");
        assertThat(NodeAdapters.read(survey()).dmabuf()).isFalse();

        write("bin/ib_write_bw", "#!/bin/sh\n# /proc/kallsyms\n" + HELP);
        assertThat(NodeAdapters.read(survey()).dmabuf()).isTrue();

        String file = "boot/config-" + System.getProperty("os.version");
        write("proc/kallsyms", "");
        write(file, "CONFIG_PCI_P2PDMA=y\nCONFIG_DMABUF_MOVE_NOTIFY=y");
        assertThat(NodeAdapters.read(survey()).dmabuf()).isTrue();

        write(file, "CONFIG_PCI_P2PDMA=y\n# CONFIG_DMABUF_MOVE_NOTIFY is not set");
        config.dmabuf(true);
        assertThat(survey().obstacle().orElseThrow().message()).startsWith("dmabuf: ");
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        assertThat(Files.writeString(folder.resolve(name), text + "\n").toFile().setExecutable(true))
                .isTrue();
    }

    private ExecResult survey() {
        try (Orchestrator node = Orchestrator.open(Cluster.builder()
                .from(Cluster.local())
                .workDir(folder.toString())
                .build())) {
            Map<String, String> env =
                    Map.of("CVS_SYSROOT", folder.toString(), "PATH", folder.resolve("bin") + ":/usr/bin:/bin");
            return node.forJob("survey", env)
                    .exec(new PerftestRecipe(config.build()).survey())
                    .get(0);
        }
    }
}
