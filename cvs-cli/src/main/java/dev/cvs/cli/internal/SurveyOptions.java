package dev.cvs.cli.internal;

import dev.cvs.cluster.Orchestrator;
import dev.cvs.ops.Acceptance;
import picocli.CommandLine.Option;

/** How {@code accept} and {@code inventory} look at the nodes. */
final class SurveyOptions {
    @Option(
            names = "--python",
            paramLabel = "PATH",
            description = "The interpreter on the nodes that has PyTorch. Default: python3.")
    String python = "python3";

    @Option(names = "--sudo", description = "Try sudo -n for what needs root, such as the kernel log.")
    boolean sudo;

    Acceptance on(Orchestrator nodes) {
        return Acceptance.on(nodes).withPython(python).withSudo(sudo);
    }
}
