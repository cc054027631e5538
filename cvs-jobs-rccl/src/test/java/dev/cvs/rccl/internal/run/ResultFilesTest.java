package dev.cvs.rccl.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.job.JobContext;
import dev.cvs.log.LogLine;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.rccl.internal.read.Row;
import java.util.List;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.mockito.Answers;

class ResultFilesTest {
    @Test
    void aFailedSaveIsReportedAndChangesNoVerdict() {
        Orchestrator head = mock(Orchestrator.class, Answers.RETURNS_SELF);
        when(head.nodes()).thenReturn(Node.list("a"));
        when(head.upload(any(), any())).thenReturn(List.of(ExecResult.broken("a", "No space left on device")));
        ResultFiles files = new ResultFiles(
                RcclConfig.builder().resultFile("/full/out.json").build(), 1);
        LogLine line = new LogLine("log", 1, "a row");
        files.add(
                "all_reduce",
                List.of(new Row(1024, "float", "sum", Row.IN_PLACE, 7.5, 1, 10, OptionalDouble.of(0), true, line)));

        assertThat(files.upload(JobContext.of(head)))
                .hasSize(3)
                .allMatch(finding -> !finding.blocks() && finding.message().endsWith("No space left on device"));
    }
}
