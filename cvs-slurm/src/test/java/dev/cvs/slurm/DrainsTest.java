package dev.cvs.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import dev.cvs.internal.shared.HostList;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DrainsTest {
    private static final List<String> NODES = HostList.expand("n[1-6]");

    private final FakeOrchestrator login =
            FakeOrchestrator.of("login").reply("scontrol", FakeReply.ok()).reply("sinfo", FakeReply.printing("""
                    n1|idle|none
                    n1|idle|none
                    n2|draining|cvs: slow
                    n3|drained*|cvs: older
                    n4|drained|fan | ticket 12
                    n5|down*|Not responding
                    n6|maint|see cvs: slow
                    """));

    @Test
    void onlyNodesInServiceAndOurOwnAreDrained() {
        List<NodeChange> changes = Slurm.on(login).drain(Maps.toMap(NODES, node -> " slow\n"));

        assertThat(changes)
                .extracting(change -> change.kind() + " " + change.reason())
                .containsExactly(
                        "CHANGED cvs: slow",
                        "UNCHANGED cvs: slow",
                        "CHANGED cvs: slow",
                        "FOREIGN fan | ticket 12",
                        "FOREIGN Not responding",
                        "FOREIGN see cvs: slow");
        assertThat(updates()).containsExactly("'NodeName=n[1,3]' 'State=DRAIN' 'Reason=cvs: slow'");
    }

    @Test
    void onlyOurOwnAreResumed() {
        Slurm.on(login).resume(NODES);

        assertThat(updates()).containsExactly("'NodeName=n[2-3]' 'State=RESUME'");
    }

    @Test
    void anUnknownNodeChangesNothing() {
        assertThatThrownBy(() -> Slurm.on(login).drain(Map.of("n1", "slow", "ALL", "slow")))
                .isInstanceOf(SlurmException.class)
                .hasMessageContaining("named ALL");
        assertThat(updates()).isEmpty();
    }

    private List<String> updates() {
        return login.commands().stream()
                .map(FakeCommand::script)
                .filter(script -> script.contains("scontrol update"))
                .map(script -> script.replaceFirst("(?s).*scontrol update ", ""))
                .toList();
    }
}
