package dev.cvs.testkit;

import com.google.common.collect.ImmutableMap;
import dev.cvs.cluster.Container;
import java.util.Map;
import java.util.Optional;

/**
 * A command that a {@link FakeOrchestrator} was asked to run.
 *
 * @param node where
 * @param script its script
 * @param env all its variables, the job's included
 * @param stdin its input
 * @param container the container in which it was to run
 */
public record FakeCommand(
        String node, String script, Map<String, String> env, String stdin, Optional<Container> container) {
    public FakeCommand {
        env = ImmutableMap.copyOf(env);
    }
}
