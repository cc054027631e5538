package dev.cvs.training.internal.read;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Tells a run that was set up wrongly from one that its nodes failed, and names the keys to look at.
 *
 * @param keys those of the job's type
 * @param trained whether any step was logged
 */
public record SetUpMistakes(List<String> keys, boolean trained) {
    /** Words in a failure, and the keys that they are about. */
    private record Topic(Pattern words, Pattern keys) {
        static Topic of(String words, String keys) {
            return new Topic(Pattern.compile(words, Pattern.CASE_INSENSITIVE), Pattern.compile(keys));
        }
    }

    private static final String MODEL = "model|model_size|flavor|config_file|config_name|experiment|options|extra_args";

    /** The first that fits counts. */
    private static final ImmutableList<Topic> TOPICS = ImmutableList.of(
            Topic.of("options: ", "options"),
            Topic.of("ModuleNotFound|ImportError|via pip", "root|setup"),
            Topic.of("gated|HF_TOKEN", "hf_token.*"),
            Topic.of("tokenizer|hf_assets", "tokenizer.*|experiment|hf_token_file"),
            Topic.of("dataset|data ran out", "experiment|options|extra_args"),
            Topic.of("batch", ".*_batch_size"),
            Topic.of("parallel|world.size", ".*_parallel.*|experiment|options"),
            Topic.of("seq(uence)?.len|position(?!al.arg)|context.len", "sequence_length"),
            Topic.of("", MODEL));

    /** Drivers, libraries and failing devices raise these too. Primus wraps every exception in the one that is left out. */
    private static final Pattern MAY_BE_THE_NODE = Pattern.compile(
            "[\\w.]*(Runtime|OS|IO|Memory|System|Accelerator|Internal)Error\\b(?!: Training execution failed: (?!CUDA|HIP))");

    /**
     * The {@code ERROR} that takes the place of a failure, if that is the set-up's doing. Nodes start at different speeds, so
     * that one of them met it first shows nothing.
     *
     * @param singledOut whether the sign would put one node among several at fault
     */
    Optional<Finding> explaining(FailureEvidence sign, boolean singledOut) {
        int code = sign.origin().exitCode().orElse(0);
        boolean mistake = switch (sign.cause()) {
            case OUT_OF_DATA -> true;
            case NO_GPU -> !singledOut;
            case EXCEPTION ->
                !trained
                        && !(singledOut
                                && MAY_BE_THE_NODE.matcher(sign.detail()).lookingAt());
            case EXIT -> !trained && code > 0 && code < 128;
            default -> sign.cause().isSetUp();
        };
        return mistake ? Optional.of(finding(sign)) : Optional.empty();
    }

    /** The end of a message about these words. */
    public String advice(String words) {
        Topic topic = TOPICS.stream()
                .filter(each -> each.words.matcher(words).find())
                .findFirst()
                .orElseThrow();
        return keys.stream().filter(topic.keys.asMatchPredicate()).collect(joining(", ", "; check ", ""));
    }

    private Finding finding(FailureEvidence sign) {
        // Without a launcher's own account, the evidence is the last thing that the script said.
        String what = sign.what()
                + sign.line()
                        .filter(line -> sign.cause() == FailureCause.EXIT
                                && sign.detail().isEmpty())
                        .map(LogLine::text)
                        .map(text -> ": " + FailureSigns.shortened(text))
                        .orElse("");
        return Finding.error(
                        sign.cause().code,
                        (trained ? "" : "the run did not start: ")
                                + what
                                + sign.origin().words(false)
                                + advice(what))
                .labelled(sign.origin().labels())
                .shownBy(sign.line().orElse(null));
    }
}
