package dev.cvs.ops;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.Shell;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTest {
    private static final String TIMEOUT =
            "[rank%d]:[E1227 03:10:00.000 ProcessGroupNCCL.cpp:616] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=912)\n";
    private static final String LOST =
            "%d: [rank%<d]: RuntimeError: [gloo/transport/tcp/pair.cc:544] Connection closed by peer [10.0.0.1]:4\n";
    private static final String CANCEL =
            "slurmstepd: error: *** STEP 7.0 ON n0 CANCELLED AT 2026-11-10T09:14:20%s ***\n";
    private static final String XID =
            "[  100.000000] eth0: up\n[ 9000.000000] NVRM: Xid (PCI:0000:18:00): 79, pid=1, GPU has fallen off the bus.\n";

    @TempDir
    Path folder;

    /** Takes pairs of a file's name and its text. */
    private Diagnosis.Result diagnose(String... files) throws IOException {
        for (int i = 0; i < files.length; i += 2) {
            Files.createDirectories(folder.resolve(files[i]).getParent());
            Files.writeString(folder.resolve(files[i]), files[i + 1]);
        }
        return Diagnosis.of(List.of(folder)).run();
    }

    private static List<String> said(Diagnosis.Result result) {
        return result.causes().stream()
                .filter(cause -> !cause.role().equals(Optional.of(Diagnosis.Role.VICTIM)))
                .map(cause -> Stream.of(
                                cause.role().map(Enum::name),
                                Optional.of(
                                        cause.category() + " " + cause.finding().code()),
                                cause.finding().node(),
                                Optional.ofNullable(cause.finding().labels().get("rank")))
                        .flatMap(Optional::stream)
                        .collect(joining(" ")))
                .toList();
    }

    @Test
    void theOneNodeThatSaysNothingIsASuspectAndThoseWhoWaitAreNot() throws IOException {
        Diagnosis.Result result = diagnose(
                "n1.log",
                TIMEOUT.formatted(0),
                "n2.out",
                "",
                "n2.err",
                "loading\n",
                "n3/stderr.log",
                TIMEOUT.formatted(16));

        assertThat(said(result)).containsExactly("SUSPECT UNKNOWN silent n2");
        assertThat(result.run().nodes())
                .isEqualTo(Map.of("n1", Verdict.SKIPPED, "n2", Verdict.ERROR, "n3", Verdict.SKIPPED));
        assertThat(diagnose("job.sh", "srun train", "config.yaml", "lr: 1").exclude())
                .containsExactly("n2");
    }

    @Test
    void ifAllWaitOrMostAreSilentNobodyIsNamed() throws IOException {
        assertThat(said(diagnose("n1.log", TIMEOUT.formatted(0), "n2.log", TIMEOUT.formatted(8))))
                .containsExactly("UNKNOWN collective-timeout");
        assertThat(said(diagnose("n2.log", "", "n3.log", ""))).containsExactly("UNKNOWN collective-timeout");
    }

    @Test
    void aRankThatWasKilledIsNamedThoughItsPeersComplainFirst() throws IOException {
        Diagnosis.Result result = diagnose(
                "slurm-7.out",
                LOST.formatted(0) + LOST.formatted(2) + LOST.formatted(0) + LOST.formatted(2)
                        + "srun: error: n1: task 1: Killed\n" + CANCEL.formatted("")
                        + "srun: error: n3: task 3: Killed\n");

        assertThat(said(result)).containsExactly("CULPRIT HOST killed n1");
        assertThat(result.exclude()).containsExactly("n1");
    }

    @Test
    void aBugOnOneRankNamesTheRankAndCostsNoNode() throws IOException {
        Diagnosis.Result result = diagnose("n1.log", TIMEOUT.formatted(0), "n2.log", "[rank9]: KeyError: 'label'\n");

        assertThat(said(result)).containsExactly("CULPRIT SOFTWARE crash n2 9");
        assertThat(result.exclude()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "torch.OutOfMemoryError: HIP out of memory, SOFTWARE out-of-memory",
        "RuntimeError: CUDA error: an illegal memory access was encountered, GPU gpu-error",
        "RuntimeError: CUDA error: device-side assert triggered, SOFTWARE gpu-error"
    })
    void theSameErrorEverywhereBlamesNoNode(String error, String cause) throws IOException {
        Diagnosis.Result result =
                diagnose("n1.log", "[rank0]: " + error, "n2.log", "[rank8]: " + error, "n3.log", "[rank16]: " + error);

        assertThat(said(result)).containsExactly(cause);
        assertThat(result.run().verdict()).isEqualTo(Verdict.FAIL);
        assertThat(result.exclude()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"' DUE TO TIME LIMIT', time limit", "' DUE TO PREEMPTION', pre-empted"})
    void theSchedulersEndIsNamedAsSuchWhateverFollowsIt(String why, String words) throws IOException {
        Diagnosis.Result result = diagnose(
                "job.out",
                CANCEL.formatted(why) + LOST.formatted(0) + LOST.formatted(2) + "srun: error: n1: task 1: Killed\n");

        assertThat(said(result)).containsExactly("SCHEDULER killed");
        assertThat(result.causes().get(0).finding().message()).contains(words);
    }

    @Test
    void aKernelLogSettlesWhoItWas() throws IOException {
        Diagnosis.Result result =
                diagnose("n1.log", TIMEOUT.formatted(0), "n2.log", TIMEOUT.formatted(8), "dmesg-n2.txt", XID);

        assertThat(said(result)).singleElement().asString().matches("CULPRIT GPU \\S+ n2");
        assertThat(result.run().failedNodes()).containsExactly("n2");
    }

    @Test
    void thePeerThatOthersCannotReachIsNamedUnlessItGaveUpWaiting() throws IOException {
        String retry =
                "%s:1:2 [0] transport/net_ib.cc:2453 NCCL WARN NET/IB: Got completion from peer 192.0.2.3<41> with status=12 opcode=0\nncclRemoteError: x\n";
        String address = "c:1:1 [0] NCCL INFO Bootstrap: Using eth0:192.0.2.3<0>\n";

        assertThat(said(diagnose("a.log", retry.formatted("a"), "b.log", retry.formatted("b"), "c.log", address)))
                .containsExactly("CULPRIT NETWORK unreachable-peer c");
        assertThat(diagnose("c.log", address + TIMEOUT.formatted(2)).exclude()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            srun: error: Node failure on n7 | CULPRIT HOST node-failure n7
            WARNING:megatron.core.rerun_state_machine:Rank 13, node n7, device 5, iteration #4: First rerun: unexpected result is not reproducible | CULPRIT GPU silent-corruption n7 13
            n7: Test CUDA failure common.cu:941 'system not yet initialized' | CULPRIT GPU gpu-fault n7
            """)
    void aLineThatNamesItsNodeIsEnough(String line, String cause) throws IOException {
        assertThat(said(diagnose("job.out", "starting\n" + line + "\n" + CANCEL.formatted(""))))
                .containsExactly(cause);
    }

    @Test
    void aLogThatOnlyStopsIsNoVerdictAndNoNodeEverPasses() throws IOException {
        Diagnosis.Result result = diagnose("n1.log", "building the model\n", "n2.log", "building the model\n");

        assertThat(result.run().verdict()).isEqualTo(Verdict.ERROR);
        assertThat(result.run().nodes().values()).containsOnly(Verdict.SKIPPED);
    }

    private static String dump(int collective, String state) {
        return """
                {"version": "2.9", "pg_config": {"0": {"ranks": "[0, 1, 2]"}}, "entries": [{"process_group": ["0", "default_pg"], "pg_id": 0,
                "collective_seq_id": %d, "state": "%s", "profiling_name": "nccl:all_reduce"}]}""".formatted(collective, state);
    }

    @Test
    void theRankThatNeverEnteredACollectiveIsTheCulpritAndOneWithoutADumpASuspect() throws IOException {
        assertThat(said(diagnose("trace_0", dump(5, "scheduled"), "trace_2", dump(5, "started"))))
                .containsExactly("SUSPECT UNKNOWN fell-behind 1");
        assertThat(said(diagnose("trace_1", dump(4, "completed")))).containsExactly("CULPRIT UNKNOWN fell-behind 1");
        assertThat(said(diagnose("trace_1", dump(5, "started")))).isEmpty();
    }

    @Test
    void aPickleThatCallsAProgramRunsNothingAndIsRefused() throws IOException {
        Path marker = folder.resolve("ran");
        Files.write(
                folder.resolve("trace_0"),
                ("\u0080\u0002cos\nsystem\n(S'touch " + marker + " # version'\ntR.").getBytes(ISO_8859_1));

        RunResult result = diagnose().run();

        assertThat(marker).doesNotExist();
        assertThat(result.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(result.jobs().get(0).findings()).extracting(Finding::code).contains("unreadable");
    }

    @EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
    @ParameterizedTest
    @CsvSource({"gpu_error_1st, 12 14", "lock_gil_1st, 9 14"})
    void realDumpsNameExactlyTheRanksThatWereMadeToFail(String name, String ranks) {
        Diagnosis.Result result = Diagnosis.of(List.of(Path.of(System.getenv("CVS_CORPUS"), "flight-recorder", name)))
                .run();

        assertThat(said(result))
                .isEqualTo(Splitter.on(' ')
                        .splitToStream(ranks)
                        .map(rank -> "CULPRIT UNKNOWN fell-behind " + rank)
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"03:09:00, CULPRIT UNKNOWN segfault n2 8", "03:11:00, SUSPECT UNKNOWN silent n2"})
    void aCrashAfterAnotherFilesTimeoutIsNotTheCause(String time, String expected) throws IOException {
        Diagnosis.Result result = diagnose(
                "n1.log",
                TIMEOUT.formatted(0),
                "n2.log",
                "[rank8]: 2026-12-27 " + time + " Fatal Python error: Segmentation fault\n");

        assertThat(said(result)).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (RayTrainWorker pid=7, ip=10.0.0.%d) | 10.0.0.2
            [pod/train-%d/pytorch]               | train-2
            """)
    void theLabelsOfRayAndKubectlNameTheNode(String label, String node) throws IOException {
        String prefix = label + " ";
        Diagnosis.Result result = diagnose(
                "job.log",
                (prefix.formatted(1) + "loading\n" + prefix.formatted(2) + "loading\n").repeat(3)
                        + prefix.formatted(2) + "RuntimeError: CUDA error: uncorrectable ECC error encountered\n"
                        + prefix.formatted(1) + TIMEOUT.formatted(0));

        assertThat(result.run().failedNodes()).containsExactly(node);
    }

    @ParameterizedTest
    @CsvSource({"9000, CULPRIT GPU xid-79 n2", "9900, UNKNOWN collective-timeout;SUSPECT GPU xid-79 n2"})
    void aKernelEventAfterTheJobsEndIsNotItsCause(int second, String expected) throws IOException {
        assertThat(withAnXidOnN2(second, Map.of("job.log", TIMEOUT.formatted(0))))
                .containsExactly(expected.split(";", -1));
    }

    @Test
    void aKernelEventOnANodeThatTheJobDoesNotShowLeavesItsOwnCulpritStanding() throws IOException {
        assertThat(withAnXidOnN2(
                        9000, Map.of("n1.log", "RuntimeError: CUDA error: unspecified launch failure\n", "n3.log", "")))
                .containsExactly("CULPRIT GPU gpu-error n1", "SUSPECT GPU xid-79 n2");
    }

    /** The nodes are in second 10,000 since their boot, and the logs were last written in second 9,100. */
    private List<String> withAnXidOnN2(int second, Map<String, String> logs) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Map.Entry<String, String> log : logs.entrySet()) {
            files.add(Files.setLastModifiedTime(
                    Files.writeString(folder.resolve(log.getKey()), log.getValue()),
                    FileTime.from(Instant.now().minusSeconds(900))));
        }
        Path bin = Files.createDirectory(folder.resolve("bin"));
        Files.createDirectories(folder.resolve("proc/sys/kernel/random"));
        Files.writeString(folder.resolve("proc/sys/kernel/random/boot_id"), "b\n");
        Files.writeString(folder.resolve("proc/uptime"), "10000.0 1\n");
        Files.writeString(bin.resolve("sudo"), "#!/bin/sh\nshift; exec \"$@\"\n");
        Files.writeString(
                bin.resolve("dmesg"),
                "#!/bin/sh\necho '[    0.000000] boot'; [ $CVS_NODE != n2 ] || printf %s "
                        + Shell.quote(XID.replace("9000", String.valueOf(second))));
        Stream.of("sudo", "dmesg").forEach(tool -> bin.resolve(tool).toFile().setExecutable(true));
        Cluster cluster =
                Cluster.parse("{orchestrator: local, nodes: 'n[1-3]', env: {CVS_SYSROOT: '%s', PATH: '%s:$PATH'}}"
                        .formatted(folder, bin));

        try (Orchestrator nodes = Orchestrator.open(cluster)) {
            return said(Diagnosis.of(files).withKernelLogsOf(nodes).run());
        }
    }

    @Test
    void aScriptOrAProgramsLogNamesNoNode() throws IOException {
        Diagnosis.Result result = diagnose(
                "train.log",
                "RuntimeError: CUDA error: uncorrectable ECC error encountered\n",
                "eval.log",
                "",
                "job7.sbatch",
                "python train.py\n");

        assertThat(result.run().verdict()).isEqualTo(Verdict.FAIL);
        assertThat(result.exclude()).isEmpty();
    }

    @Test
    void theReportsOfARunFolderAreNoLogs() throws IOException {
        String fault = "RuntimeError: CUDA error: uncorrectable ECC error encountered\n";

        assertThat(said(diagnose(Suite.FILE_NAME, "", "summary.md", fault, "j/n1.log", "", "j/n2.log", fault)))
                .singleElement()
                .asString()
                .endsWith(" n2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kern  :err   : [ 9000.000000] ",
                "2026-11-10T09:14:20,123456+00:00 ",
                "3,1021,9000000000,-;",
                "n2: [ 9000.000000] ",
                "\033[32m[ 9000.000000] \033[0m"
            })
    void aKernelLogIsKnownInEveryFormatAndPacked(String stamp) throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("n2.dmesg.gz")))) {
            out.write((stamp + "NVRM: Xid (PCI:0000:18:00): 79, pid=1, GPU has fallen off the bus.\n").getBytes(UTF_8));
        }

        assertThat(said(diagnose("n1.log", TIMEOUT.formatted(0), "n2.log", TIMEOUT.formatted(8))))
                .containsExactly("CULPRIT GPU xid-79 n2");
    }
}
