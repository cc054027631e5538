package dev.cvs.burnin;

import static dev.cvs.burnin.Outputs.blame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SoloJobTest {
    private static final String DIAG = "\nsection diag";

    @TempDir
    Path folder;

    @Test
    void eachNodeIsJudgedAlone() {
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-6]")
                .reply("find_tool", FakeReply.ok())
                .reply(DIAG, FakeReply.printing(Outputs.section("diag", Outputs.DCGM, 0)))
                .replyOn(
                        "n2",
                        "find_tool",
                        FakeReply.ok().printError("dcgmi is not installed\n").exit(1))
                .replyOn("n3", DIAG, FakeReply.printing("cvs: begin diag\n").hang())
                .replyOn("n4", DIAG, FakeReply.printing(Outputs.section("diag", "", 0)))
                .replyOn("n5", DIAG, FakeReply.printing(Outputs.section("diag", Outputs.DCGM, 139)))
                .replyOn(
                        "n6",
                        DIAG,
                        FakeReply.printing(Outputs.section("diag", Outputs.DCGM.replace("Hardware", "Deployment"), 0)));
        DcgmConfig config = DcgmConfig.builder()
                .level(2)
                .putParameters("memory.is_allowed", "true")
                .build();

        JobResult job = cluster.runner()
                .run(Suite.of(
                        "s",
                        List.of(JobSpec.builder("diag", new DcgmJobFactory(), config)
                                .build())))
                .jobs()
                .get(0);

        assertThat(job.nodes().values())
                .containsExactly(Verdict.PASS, Verdict.ERROR, Verdict.FAIL, Verdict.ERROR, Verdict.FAIL, Verdict.ERROR);
        assertThat(blame(job))
                .contains(
                        "FAIL timeout n3 -", "ERROR no-results n4 -", "FAIL exit-code n5 -", "ERROR not-measured n6 -");
        assertThat(cluster.commands())
                .anyMatch(command -> command.script().contains("diag -r 2 -j -p 'memory.is_allowed=true'"));
        assertThat(new DcgmJobFactory().judgesNodesAlone(config)).isTrue();
        assertThat(new PerftestJobFactory()
                        .judgesNodesAlone(PerftestConfig.builder().build()))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "rvs | level: 6 | from 1 to 5",
                "rvs | modules: gts | nor one of the modules babel",
                "rvs | fail_patterns: '(' | RE2 expression",
                "dcgm | fail_patterns: 'a*' | matches every line",
                "transferbench | fail_patterns: '(' | RE2 expression",
                "dcgm | parameters: {Targeted Stress.test_duration: 9} | level 2 does not run targeted_stress",
                "dcgm | level: 3, parameters: {memtest.test0: true} | level 3 does not run memtest",
                "dcgm | parameters: {pcie.a: '1;memory.b=2'} | one name with one value",
                "transferbench | presets: healthcheck, size: 4MiB | size would be ignored",
                "dcgm | level: 0 | from 1 to 4",
                "transferbench | size: 3 | multiple of 4",
                "perftest | duration: 500ms | whole seconds",
                "perftest | tests: ib_write_lat, gpu_memory: cuda | cannot use CUDA"
            })
    void aBadConfigurationNamesItsCause(String type, String keys, String cause) {
        Path file = Outputs.write(folder, "suite.yaml", "jobs: [{type: " + type + ", config: {" + keys + "}}]");

        assertThatThrownBy(() -> Suite.read(file))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aTimeoutNamesNobodyUnlessAnotherNodeGotThrough() {
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-3]")
                .reply("find_tool", FakeReply.ok())
                .reply(
                        DIAG,
                        FakeReply.printing("cvs: begin diag\n" + Outputs.DCGM).hang())
                .replyOn("n3", DIAG, FakeReply.printing(Outputs.section("diag", "", 1)));

        JobResult job = cluster.runner()
                .run(Suite.read(Outputs.write(folder, "suite.yaml", "jobs: [{type: dcgm}]")))
                .jobs()
                .get(0);

        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
        assertThat(blame(job)).contains("ERROR timeout - -").noneMatch(line -> line.startsWith("FAIL"));
    }
}
