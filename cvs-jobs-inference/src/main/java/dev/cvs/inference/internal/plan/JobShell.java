package dev.cvs.inference.internal.plan;

import dev.cvs.cluster.Command;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.OpenAiConfig;

/** The shell around servers and clients. */
public final class JobShell {
    /** In a client's log, what follows this line is its result file. */
    public static final String RESULT_MARK = "cvs-result";

    /** The copy of {@code hf_token_file} in the work folder, which a container sees too. */
    static final String TOKEN_FILE = "hf-token";

    private JobShell() {}

    /** The script with the job's secrets, which reach it only as variables. */
    public static Command command(InferenceConfig config, String script) {
        // The engines and Ray retitle their processes, which otherwise wipes the variables by which ours are found.
        Command.Builder command =
                Command.builder().putEnv("PYTHONUNBUFFERED", "1").putEnv("SPT_NOENV", "1");
        config.hfToken()
                .ifPresent(token -> command.putEnv("HF_TOKEN", token.reveal().strip()));
        if (config instanceof OpenAiConfig openAi) {
            openAi.apiKey().ifPresent(key -> command.putEnv("OPENAI_API_KEY", key.reveal()));
        }
        config.hfTokenFile().ifPresent(command::addSecretFiles);
        String token = "export HF_TOKEN=$(cat \"$CVS_WORK_DIR\"/" + TOKEN_FILE + ")\n";
        return command.script(config.hfTokenFile().isPresent() ? token + script : script)
                .build();
    }

    /**
     * A client gets a folder that did not exist, so its result cannot be an earlier one's. The result goes into the log
     * only after a clean exit, and is kept there.
     */
    static String client(String folder, Arguments command, String printResult) {
        return "mkdir " + folder + " || exit\n" + command + " || exit\nprintf '\\n" + RESULT_MARK + "\\n'; "
                + printResult;
    }
}
