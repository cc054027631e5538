package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** A job's command whose connection is lost while it runs. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class DroppedLinkLabTest {
    /** The first copy ends its own connection and stays. */
    private static final String SCRIPT = """
            if [ -s first ]; then grep -qsa CVS_JOB_ID= "/proc/$(<first)/environ" && echo beside || echo alone; exit; fi
            echo $$ >first
            for ((id = $$; id > 1; id = $(ps -o ppid= $id))); do [ "$(</proc/$id/comm)" != sshd ] || break; done
            kill -KILL $id; sleep 600
            """;

    @Test
    void itIsSentAgainOnceTheFirstCopyHasBeenEnded() {
        try (Orchestrator cluster = Orchestrator.open(Lab.cluster())) {
            Orchestrator job = cluster.on(List.of("lab1")).forJob("dropped", Map.of());
            assertThat(job.exec(Command.of(":"))).isNotEmpty().allMatch(ExecResult::succeeded);

            assertThat(job.exec(Command.of(SCRIPT)))
                    .singleElement()
                    .extracting(ExecResult::stdout)
                    .isEqualTo("alone\n");
        }
        assertThat(Lab.leftovers()).isEmpty();
    }
}
