package dev.cvs.slurm.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Ranks;
import dev.cvs.slurm.internal.shared.Allocation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RankLauncherTest {
    private static final Allocation ALLOCATION = Allocation.from(
                    Map.of("SLURM_JOB_ID", "7", "SLURM_JOB_NODELIST", "n[1-3]"))
            .orElseThrow();

    @Test
    void parametersBecomeVariablesAndWhatCannotBeAppliedIsNamed() {
        Ranks ranks = Ranks.builder()
                .perNode(8)
                .command(Command.of("exec bench"))
                .putMca("pml", "ob1")
                .addMpirunArgs("--mca", "btl", "^openib", "-x", "A=b c", "--bind-to", "numa")
                .build();

        assertThat(RankLauncher.script(
                        ALLOCATION,
                        new JobShares(
                                ALLOCATION,
                                List.of(
                                        " Nodes=n[1-2] CPU_IDs=0 Mem=0 GRES=gpu:a:2(IDX:0-1),gpu:b:3(IDX:2-4),mps:100 Nodes=n3 CPU_IDs=0 Mem=0 GRES=gpu:8(IDX:0-7)")),
                        List.of("n1", "n3"),
                        ranks))
                .contains(
                        "--ntasks=16",
                        "--gpus-per-node=5",
                        "--nodelist=n[1,3]",
                        "pmix",
                        "OMPI_MCA_pml=ob1",
                        "OMPI_MCA_btl='^openib'",
                        "A='b c'")
                .contains("not used: --bind-to numa");
    }
}
