package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class FakeOrchestratorTest extends OrchestratorContract {
    @Override
    protected Orchestrator open() {
        return FakeOrchestrator.of("a,b");
    }

    @Override
    protected Optional<Orchestrator> openWithUnreachableNode() {
        return Optional.of(FakeOrchestrator.of("a,b").cutOff("b", Duration.ZERO));
    }

    @Override
    protected void teach(Orchestrator orchestrator, String script, Function<FakeCommand, FakeReply> reply) {
        ((FakeOrchestrator) orchestrator).reply(command -> command.script().equals(script), reply);
    }

    @Override
    protected void betweenPolls(Orchestrator orchestrator) {
        ((FakeOrchestrator) orchestrator).clock().advance(Duration.ofMillis(300));
    }

    @Override
    protected long sleepers(Orchestrator orchestrator, String seconds) {
        return ((FakeOrchestrator) orchestrator)
                .running().stream()
                        .filter(process -> process.script().contains("sleep " + seconds))
                        .count();
    }

    @Test
    void anUnscriptedCommandFailsTheTestAndShowsWhatWasAsked() {
        assertThatThrownBy(() -> FakeOrchestrator.of("a").exec(Command.of("rm -r cache")))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("on a:\nrm -r cache");
    }
}
