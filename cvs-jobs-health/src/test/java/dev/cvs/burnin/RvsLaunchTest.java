package dev.cvs.burnin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files the script gives RVS, among folders that are laid out like RVS's own. */
class RvsLaunchTest {
    private static final String CONF = "share/rocm-validation-suite/conf/";
    private static final String DEVICE = "sys/bus/pci/devices/0000:05:00.0/";

    @TempDir
    Path folder;

    @BeforeEach
    void install() throws IOException {
        for (String name : List.of(
                "gst_single",
                "iet_single",
                "babel",
                "MI210/iet_single",
                "MI300X/gst_single",
                "MI300X/iet_stress",
                "MI300X/babel",
                "MI300X/levels/rvs_level_3",
                "MI300X/levels/rvs_level_4",
                "MI300X/NPS2/DPX/gst_single",
                "MI300X/NPS4/CPX/gst_single",
                "MI300X-HF/iet_stress",
                "MI350P-450W/babel_single",
                "MI350P-600W/babel_single",
                "nv31/gst_single")) {
            write(CONF + name + ".conf", "");
        }
        write(CONF + "mem.conf", "  module: mem\n");
        write(CONF + "gst_selfcheck.conf", "  error_inject: true\n");
        write("mine/gst_single.conf", "");
        program("sudo", "shift 2; exec \"$@\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "74a1 | modules: [gst, iet, mem], sudo: true | -c MI300X/gst_single.conf;-c MI300X/iet_stress.conf;-c mem.conf -d 3",
                "74a9 | modules: [iet, babel] | -c MI300X-HF/iet_stress.conf;-c MI300X/babel.conf",
                "740f | level: 3, modules: iet | -c MI210/iet_single.conf",
                "740c | modules: iet | -c iet_single.conf",
                "744c | modules: gst | -c nv31/gst_single.conf",
                "75a8 | modules: babel | -c MI350P-450W/babel_single.conf",
                "74a1 | level: 3, modules: gst | -r 3",
                "74a1 | level: 4 | -r 4 -d 3",
                "74b5 | level: 3 | -c MI300X/levels/rvs_level_3.conf",
                "1234 | modules: gst, conf_dir: FOLDER/mine | -c FOLDER/mine/gst_single.conf"
            })
    void theDeviceIdChoosesTheFiles(String id, String keys, String expected) throws IOException {
        assertThat(run("1.7.0", keys, id).verdict()).isEqualTo(Verdict.PASS);
        assertThat(calls()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1.2.0 | 74a1 | level: 3 | level: levels need RVS 1.3",
                "1.3.0 | 740f | level: 3 | level: this RVS has no level 3 for MI210",
                "1.7.0 | 74a1 | modules: pebb | pebb_single.conf cannot be read",
                "1.7.0 | 74a1 | modules: gst_selfcheck.conf | sets error_inject",
                "1.7.0 | 1234 | modules: gst | modules: RVS has no targets for this GPU",
                "1.7.0 | 74a1 740f | modules: gst | GPUs of different models",
                "1.7.0 | 74a2 74a2 | modules: gst | no gst_single.conf for MI308X in DPX mode",
                "1.7.0 | 74a1 74a1 | level: 3 | level: levels have the targets of whole GPUs",
                "1.7.0 | 74a1 | conf_dir: FOLDER/mine | conf_dir: it would be ignored",
                "1.7.0 | 74a1 | conf_dir: FOLDER/none | is not a folder",
                "1.7.0 | 74a1 | program: FOLDER/none | the key program"
            })
    void whatCannotGiveARightVerdictIsRefused(String version, String ids, String keys, String cause)
            throws IOException {
        JobResult job = run(version, keys, ids.split(" "));

        assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(job.findings())
                .extracting(Finding::message)
                .singleElement()
                .asString()
                .contains(cause);
        assertThat(folder.resolve("calls")).doesNotExist();
    }

    @Test
    void partitionsGetTheirOwnTargetsAndNoneForPower() throws IOException {
        write(DEVICE + "current_compute_partition", "CPX\n");
        write(DEVICE + "current_memory_partition", "NPS1\n");

        JobResult job = run("1.7.0", "level: 3, modules: [gst, iet]", "74a1");

        assertThat(calls()).isEqualTo("-c MI300X/NPS4/CPX/gst_single.conf");
        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
        assertThat(job.findings())
                .extracting(Finding::message)
                .containsExactly("iet_stress.conf has no target for GPUs in NPS1/CPX mode, and was not run");
    }

    @Test
    void thePowerCapTellsTheTwoKindsOfMi350pApart() throws IOException {
        write(DEVICE + "hwmon/hwmon3/power1_cap_max", "600000000\n");

        run("1.7.0", "modules: babel", "75a8");

        assertThat(calls()).isEqualTo("-c MI350P-600W/babel_single.conf");
    }

    @ParameterizedTest
    @CsvSource({"all # not 111, ERROR", "111, PASS"})
    void aFileMayChooseItsGpus(String device, Verdict expected) throws IOException {
        write("own.conf", "actions:\n- name: a\n  device: " + device + "\n");

        assertThat(run("1.7.0", "modules: FOLDER/own.conf", "740f", "740f").verdict())
                .isEqualTo(expected);
    }

    /** The GPUs are functions of one PCI device and have a generic name. Each is tested by an action of its own. */
    private JobResult run(String version, String keys, String... ids) throws IOException {
        program("rvs", """
                [ "$1" != --version ] || exec echo VERSION
                [ "$1" = -g ] || echo "$*" >>FOLDER/calls
                n=0
                for id in IDS; do
                  if [ "$1" = -g ]; then
                    echo "0000:05:00.$n - GPU[ 2 - 11$n] AMD Radeon Graphics (Device $((16#$id)))"
                  else
                    echo "[RESULT] [ 1.0] [a$n] gst 11$n pass: TRUE"
                  fi
                  n=$((n + 1))
                done""".replace("VERSION", version).replace("IDS", String.join(" ", ids)));
        Path suite = write(
                "suite.yaml",
                "jobs: [{type: rvs, env: {PATH: 'FOLDER/bin:$PATH', CVS_SYSROOT: FOLDER}, config: {" + keys + "}}]");
        try (Orchestrator local = Orchestrator.open(Cluster.local())) {
            return SuiteRunner.on(local).run(Suite.read(suite)).jobs().get(0);
        }
    }

    private String calls() throws IOException {
        return String.join(";", Files.readAllLines(folder.resolve("calls")))
                .replace(folder.toRealPath() + "/bin/../" + CONF, "")
                .replace(folder.toString(), "FOLDER");
    }

    private void program(String name, String text) throws IOException {
        assertThat(write("bin/" + name, "#!/bin/bash\n" + text + "\n").toFile().setExecutable(true))
                .isTrue();
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Outputs.write(folder, name, text.replace("FOLDER", folder.toString()));
    }
}
