package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuComputeCheckTest {
    private static final String FIRST_OF_TWO = "cat >/dev/null; printf '%s\\n' devices=2 wrong0=0 tflops0=700 ";
    private static final String BOTH = FIRST_OF_TWO + "wrong1=0 tflops1=700";

    @TempDir
    Path folder;

    @Test
    void namesTheGpuThatIsWrongSlowOrDead() {
        JobResult result = new Machines(folder, "n[1-8]")
                .tool("n1", "python3", BOTH)
                .tool("n2", "python3", FIRST_OF_TWO + "wrong1=3 tflops1=700")
                .tool("n3", "python3", FIRST_OF_TWO + "wrong1=0 tflops1=70")
                .tool("n4", "python3", FIRST_OF_TWO + "'failed1=illegal access'")
                .tool("n5", "python3", FIRST_OF_TWO + "; echo Aborted >&2; exit 134")
                .tool("n6", "python3", "echo 'PyTorch sees no GPU' >&2; exit 127")
                .tool("n7", "python3", FIRST_OF_TWO + "'failed1=no kernel image is available'")
                .tool("n8", "python3", BOTH + "; echo Aborted >&2; exit 134")
                .check("{checks: gpu-compute, gpu_compute: {min_tflops: 600}}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n2 FAIL GPU 1 computed 3 wrong values",
                        "n3 FAIL GPU 1 reached 70 TFLOP/s, less than 600",
                        "n4 FAIL GPU 1 failed: illegal access",
                        "n5 FAIL GPU 1 did not finish the product: gpu-compute exited with 134: Aborted",
                        "n6 ERROR PyTorch sees no GPU",
                        "n7 ERROR this PyTorch cannot use the GPUs: no kernel image is available",
                        "n8 ERROR after the last product, gpu-compute exited with 134: Aborted");
        assertThat(result.findings().get(0).labels()).containsEntry("device", "gpu1");
    }

    @Test
    void mustCoverTheGpusThatTheVendorsToolSeesOrElseThoseThatAreExpected() {
        Machines machines = new Machines(folder, "n1").tool("n1", "python3", BOTH);

        assertThat(lines(machines.check("{checks: gpu-compute, optional: gpu, gpu: {count: 4}}")
                        .findings()))
                .contains("n1 ERROR PyTorch sees only 2 of 4 GPUs");
        machines.printing("n1", "nvidia-smi", Smi.nvidia(30, 30, 30));
        assertThat(lines(machines.check("{checks: [gpu, gpu-compute]}").findings()))
                .containsExactly("n1 ERROR PyTorch sees only 2 of 3 GPUs");
        machines.printing("n1", "nvidia-smi", Smi.nvidia(30, 30));
        assertThat(machines.check("{checks: [gpu, gpu-compute]}").verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void gpusThatTheEnvironmentHidesPassOnlyIfThatIsTolerated() {
        Machines machines = new Machines(folder, "n[1-2]")
                .printing("n[1-2]", "nvidia-smi", Smi.nvidia(30, 30, 30, 30))
                .tool("n1", "python3", BOTH + " allowed=2")
                .tool("n2", "python3", BOTH + " allowed=3");

        assertThat(machines.check("{checks: [gpu, gpu-compute], tolerate: gpu-hidden}")
                        .nodes()
                        .values())
                .containsExactly(Verdict.PASS, Verdict.ERROR);
        assertThat(machines.check("{checks: [gpu, gpu-compute]}").nodes().values())
                .containsOnly(Verdict.ERROR);
    }

    @Test
    void aHangCountsAgainstTheNodeOnlyOnceAGpuWasTouched() {
        Machines machines = new Machines(folder, "n[1-2]");
        machines.cluster
                .replyOn("n1", "", FakeReply.printing(".1x:0\n.0x:hung\n.end:\n"))
                .replyOn("n2", "", FakeReply.printing(".1x:0\n.0x:hung\n.0:devices=1\n.end:\n"));

        assertThat(lines(machines.check("{checks: gpu-compute}").findings()))
                .containsExactly(
                        "n1 ERROR PyTorch did not load within 3m",
                        "n2 FAIL GPU 0 did not finish the product: gpu-compute did not answer within 3m");
    }

    @Test
    void aGpuFarBehindItsTwinFailsWithoutALimit() {
        JobResult result = new Machines(folder, "n1")
                .tool("n1", "python3", FIRST_OF_TWO + "wrong1=0 tflops1=40 model=T")
                .check("{checks: gpu-compute}");

        assertThat(result.findings())
                .singleElement()
                .matches(finding ->
                        finding.verdict() == Verdict.FAIL && finding.labels().containsValue("gpu1"));
    }

    @Test
    void aCopyThatIsDamagedOrUntoldDoesNotPass() {
        String copies = BOTH + " upload0=50 memory0=2900 damaged0=0 upload1=50 ";
        JobResult result = new Machines(folder, "n[1-4]")
                .tool("n1", "python3", copies + "memory1=2900 damaged1=0")
                .tool("n2", "python3", copies + "memory1=2900 damaged1=1")
                .tool("n3", "python3", copies + "damaged1=0")
                .tool("n4", "python3", BOTH)
                .check("{checks: gpu-compute, gpu_compute: {copies: true}}");

        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.FAIL, Verdict.ERROR, Verdict.ERROR);
    }
}
