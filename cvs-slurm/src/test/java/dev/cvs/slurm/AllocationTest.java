package dev.cvs.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import dev.cvs.ConfigException;
import dev.cvs.slurm.internal.shared.Allocation;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocationTest {
    private static final Map<String, String> BATCH =
            Map.of("SLURM_JOB_ID", "6", "SLURM_JOB_NODELIST", "gpu[08-10]", "SLURM_PROCID", "0");

    @Test
    void aBatchScriptKnowsItsNodesButIsNoTask() {
        assertThat(Allocation.from(BATCH))
                .contains(new Allocation(6, List.of(List.of("gpu08", "gpu09", "gpu10")), OptionalInt.empty()));
    }

    @ParameterizedTest
    @CsvSource({"0, true", "12, true", "4294967290, false", "-6, false"})
    void onlyAnOrdinaryStepHasTasks(String step, boolean hasTask) {
        assertThat(Allocation.from(with("SLURM_STEP_ID", step))
                        .orElseThrow()
                        .task()
                        .isPresent())
                .isEqualTo(hasTask);
    }

    @Test
    void aJobIdAloneIsNoAllocation() {
        assertThat(Allocation.from(Map.of("SLURM_JOB_ID", "6"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"SLURM_JOB_ID, six", "SLURM_JOB_NODELIST, gpu[1-"})
    void aDamagedVariableIsNamed(String name, String value) {
        assertThatThrownBy(() -> Allocation.from(with(name, value)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(name);
    }

    private static Map<String, String> with(String name, String value) {
        return ImmutableMap.<String, String>builder()
                .putAll(BATCH)
                .put(name, value)
                .buildKeepingLast();
    }

    @Test
    void aHeterogeneousJobHasTheNodesOfAllItsComponents() {
        Map<String, String> env = Map.of(
                "SLURM_JOB_ID",
                "5",
                "SLURM_JOB_NODELIST_HET_GROUP_0",
                "a1",
                "SLURM_JOB_NODELIST_HET_GROUP_1",
                "b[1-2]");

        assertThat(Allocation.from(env).orElseThrow().nodes()).containsExactly("a1", "b1", "b2");
    }
}
