package dev.cvs.burnin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransferBenchLaunchTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "Radeons, 7551, 2, false, '', 0",
        "MI350P, 75a8, 2, false, '', 0",
        "the user's choice, 7551, 2, false, 1, 1",
        "bridged MI210, 740f, 2, true, '', ''",
        "MI300X that have lost their links, 74a1, 2, false, '', ''",
        "MI355X that have lost their links, 75a3, 2, false, '', ''",
        "hidden sysfs, 7551, 0, false, '', ''"
    })
    void onlyCardsAreMeasuredOverPcie(String kind, String id, int gpus, boolean hive, String given, String expected)
            throws IOException {
        for (int gpu = 0; gpu < gpus; gpu++) {
            Path device = Files.createDirectories(folder.resolve("sys/bus/pci/drivers/amdgpu/0000:0" + gpu + ":00.0"));
            Outputs.write(device, "device", "0x" + id + "\n");
            if (hive) {
                Files.createDirectory(device.resolve("xgmi_hive_info"));
            }
        }
        Path program = Outputs.write(folder, "tool", "#!/bin/sh\nprintf %s \"$A2A_DIRECT\" >\"$0.saw\"\n");
        assertThat(program.toFile().setExecutable(true)).isTrue();
        String env = "CVS_SYSROOT: " + folder + (given.isEmpty() ? "" : ", A2A_DIRECT: " + given);
        Path suite = Outputs.write(
                folder,
                "suite.yaml",
                "jobs: [{type: transferbench, env: {" + env + "}, config: {program: " + program + "}}]");

        try (Orchestrator local = Orchestrator.open(Cluster.local())) {
            SuiteRunner.on(local).run(Suite.read(suite));
        }

        assertThat(folder.resolve("tool.saw")).as(kind).hasContent(expected);
    }
}
