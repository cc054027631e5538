package dev.cvs.training.internal.run;

import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.training.TrainingConfig;
import java.util.List;

/** How the Hugging Face token reaches the training process, and nothing else. */
record HubToken(TrainingConfig config) {
    private static final String COPY = "\"$CVS_WORK_DIR\"/hf-token";

    /**
     * Copies {@code hf_token_file} for one launch, which uses the copy up. It is read on the host, since it need not be
     * mounted in the container.
     */
    List<Finding> copy(Orchestrator cluster) {
        if (config.hfTokenFile().isEmpty()) {
            return List.of();
        }
        String file = config.hfTokenFile().get();
        Command copy = Command.of(
                "umask 077; LC_ALL=C tr -cd '!-~' <" + Shell.path(file) + " >" + COPY + " && [ -s " + COPY + " ]");
        return Preparation.failures(cluster.host().exec(copy), "hf_token_file " + file + " is empty or cannot be read");
    }

    /** Runs a staged script with {@code HF_TOKEN} set, and masks that in its output. */
    Command running(String stagedFile) {
        String fromCopy = config.hfTokenFile().isEmpty()
                ? ""
                : "HF_TOKEN=$(cat " + COPY + ") || exit 126; rm -f " + COPY + "; export HF_TOKEN\n";
        Command.Builder command = Command.builder().script(fromCopy + "exec bash \"$CVS_WORK_DIR\"/" + stagedFile);
        config.hfTokenFile().ifPresent(command::addSecretFiles);
        config.hfToken()
                .ifPresent(token -> command.putEnv("HF_TOKEN", token.reveal().strip()));
        return command.build();
    }
}
