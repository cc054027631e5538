package dev.cvs.testkit;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/**
 * A command that a {@link FakeOrchestrator} was asked to run.
 *
 * @param node where
 * @param script its script
 * @param env all its variables, the job's included
 * @param stdin its input
 */
public record FakeCommand(String node, String script, Map<String, String> env, String stdin) {
    public FakeCommand {
        env = ImmutableMap.copyOf(env);
    }
}
