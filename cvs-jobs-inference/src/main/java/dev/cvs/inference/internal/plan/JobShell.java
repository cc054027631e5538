package dev.cvs.inference.internal.plan;

import dev.cvs.cluster.Command;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.OpenAiConfig;
import dev.cvs.inference.internal.config.Arguments;
import dev.cvs.inference.internal.config.InferenceRules;

/** The shell around servers and clients. */
public final class JobShell {
    /** In a client's log, what follows this line is its result file. */
    public static final String RESULT_MARK = "cvs-result";

    /** As much of an answer as is kept and judged. */
    public static final int MAX_ANSWER_CHARS = 200;

    private JobShell() {}

    /** The script with the job's secrets, which reach it only as variables. */
    public static Command command(InferenceConfig config, String script) {
        // The engines and Ray retitle their processes, which otherwise wipes the variables by which ours are found.
        Command.Builder command = InferenceRules.hubToken(config)
                .command(script, false)
                .putEnv("PYTHONUNBUFFERED", "1")
                .putEnv("SPT_NOENV", "1");
        if (config instanceof OpenAiConfig openAi) {
            openAi.apiKey().ifPresent(key -> command.putEnv("OPENAI_API_KEY", key.reveal()));
        }
        return command.build();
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
