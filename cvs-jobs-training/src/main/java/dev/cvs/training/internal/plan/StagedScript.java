package dev.cvs.training.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A bash script that is staged on a node's host and run where the job runs. Staging defines {@code $node_home}, since the
 * home folder in a container is not the node's.
 */
public final class StagedScript {
    /** A shell word for the Python interpreter. */
    static final String PYTHON = "\"$(command -v python || command -v python3)\"";

    private static final String FETCH_TOKENIZER = "import sys, huggingface_hub as hub; hub.snapshot_download("
            + "sys.argv[1], local_dir=sys.argv[2], allow_patterns=[\"tokenizer*\", \"special_tokens*\", \"vocab.*\", \"merges.txt\", \"config.json\"])";

    private final StringBuilder text = new StringBuilder();
    private final Set<String> variables = new LinkedHashSet<>();

    /** A shell word for a path on the node. */
    static String path(String path) {
        return path.equals("~") || path.startsWith("~/")
                ? "\"$node_home\"" + (path.length() > 1 ? Shell.quote(path.substring(1)) : "")
                : Shell.path(path);
    }

    static String paths(List<String> paths) {
        return paths.stream().map(StagedScript::path).collect(joining(" "));
    }

    /** Whether a tokenizer is named by a path rather than by a Hugging Face repository. */
    public static boolean isPath(String tokenizer) {
        return tokenizer.matches("[/~.].*");
    }

    public StagedScript line(String line) {
        text.append(line).append('\n');
        return this;
    }

    /** Exports a variable that the configuration decides. */
    StagedScript set(String name, Object value) {
        return setWord(name, Shell.quote(value.toString()));
    }

    /** The same with a value that is already a shell word. */
    StagedScript setWord(String name, String word) {
        variables.add(name);
        return line("export " + name + "=" + word);
    }

    /** Exports a default, which the job's {@code env} and the image's own environment come before. */
    StagedScript setUnlessGiven(String name, String word) {
        return line("[ -n \"${" + name + "+set}\" ] || export " + name + "=" + word);
    }

    /** Writes a file, and ends the script if that fails. */
    StagedScript write(String fileWord, String content) {
        return line("printf %s " + Shell.quote(content) + " >" + fileWord + " || exit");
    }

    /**
     * Fetches a repository's tokenizer, but not its weights, into a folder that does not have it yet. The folder appears at
     * once, since nodes that share it would otherwise take a part of another's download for the whole.
     */
    StagedScript fetchTokenizer(String repository, String folderWord) {
        return line("tokenizer=" + folderWord + "; part=${tokenizer%/}.$CVS_JOB_ID.$CVS_NODE")
                .line("if [ ! -f \"$tokenizer\" ] && ! compgen -G \"$tokenizer/tokenizer*\" >/dev/null; then")
                .line(
                        "  " + PYTHON + " -c " + Shell.quote(FETCH_TOKENIZER) + " " + Shell.quote(repository)
                                + " \"$part\" || { rm -rf \"$part\"; echo '[ERROR] the tokenizer could not be fetched'; exit 1; }")
                .line(
                        "  mv -T \"$part\" \"$tokenizer\" 2>/dev/null || { mv -n \"$part\"/* \"$tokenizer\"; rm -rf \"$part\"; }")
                .line("fi");
    }

    /** A shell word for a tokenizer's folder. One that is named by its repository is fetched into the cache first. */
    String tokenizerFolder(String tokenizer) {
        if (isPath(tokenizer)) {
            return path(tokenizer);
        }
        fetchTokenizer(tokenizer, "\"$cache\"/tokenizers/" + Shell.quote(tokenizer));
        return "\"$tokenizer\"";
    }

    /** The variables that were {@link #set}. */
    public Set<String> variables() {
        return Collections.unmodifiableSet(variables);
    }

    /** The command that stages it in the work folder. It travels on standard input, and only its owner can read it. */
    public Command staging(String fileName) {
        return Command.builder()
                .script("umask 077; { printf 'node_home=%q\\n' \"$HOME\"; cat; } >" + Shell.quote(fileName))
                .stdin(toString())
                .build();
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
