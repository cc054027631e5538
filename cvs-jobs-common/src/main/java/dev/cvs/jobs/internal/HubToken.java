package dev.cvs.jobs.internal;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Secret;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import java.time.Duration;
import java.util.Optional;

/** How the Hugging Face token of a job reaches its processes, and nothing else. */
public record HubToken(Optional<Secret> token, Optional<String> file) {
    /** A container sees the work folder too. */
    private static final String COPY = "\"$CVS_WORK_DIR\"/hf-token";

    private static final Duration COPY_TIMEOUT = Duration.ofMinutes(2);

    /** Refuses the keys if they contradict each other. */
    public void check() {
        checkArgument(token.isEmpty() || file.isEmpty(), "hf_token cannot be combined with hf_token_file");
        checkArgument(token.filter(given -> given.reveal().isBlank()).isEmpty(), "hf_token is empty");
    }

    /** Copies {@code hf_token_file} into the work folder. Run it on the hosts, since a container need not mount the file. */
    public Optional<Command> copy() {
        return file.map(path -> Command.of(
                        "umask 077; LC_ALL=C tr -cd '!-~' <%1$s >%2$s && [ -s %2$s ] || { echo %3$s >&2; exit 1; }"
                                .formatted(
                                        Shell.path(path),
                                        COPY,
                                        Shell.quote("hf_token_file " + path + " is empty or cannot be read")))
                .withTimeout(COPY_TIMEOUT));
    }

    /**
     * The script with {@code HF_TOKEN} set, and masked in its output.
     *
     * @param last whether nothing else will need the {@link #copy}, which is then removed
     */
    public Command.Builder command(String script, boolean last) {
        String read = "HF_TOKEN=$(cat " + COPY + ") || exit 126; " + (last ? "rm -f " + COPY + "; " : "")
                + "export HF_TOKEN\n";
        Command.Builder command = Command.builder().script(file.isPresent() ? read + script : script);
        file.ifPresent(command::addSecretFiles);
        token.ifPresent(given -> command.putEnv("HF_TOKEN", given.reveal().strip()));
        return command;
    }
}
