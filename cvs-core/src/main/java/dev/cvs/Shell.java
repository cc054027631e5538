package dev.cvs;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import dev.cvs.internal.shared.Bundled;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The one place where text is made safe for bash. */
public final class Shell {
    private static final Pattern PLAIN_WORD = Pattern.compile("[A-Za-z0-9_@%+:,./-]+");
    private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    /** On one line, so that bash's line numbers are the user's. */
    private static final String STRICT =
            quote(Bundled.script(Shell.class, "strict.sh")).replace("\n", "'$'\\n''");

    private Shell() {}

    /** Returns one word that bash reads as exactly this text. */
    public static String quote(String text) {
        checkArgument(text.indexOf('\0') < 0, "a NUL character cannot be passed to a shell");
        return PLAIN_WORD.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** Quotes each word and joins them with spaces. */
    public static String join(List<String> words) {
        return words.stream().map(Shell::quote).collect(joining(" "));
    }

    /**
     * The script so that it stops at its first failing step, also in a pipe. A stage that only lost its reader has not failed,
     * and {@code set +e} opts out. It ends the shell that runs it.
     */
    public static String strict(String script) {
        return "eval " + STRICT + "; eval " + quote(script) + "; exit $((cvs_just_spared ? 0 : $?))";
    }

    /** Quotes a path but leaves a leading {@code ~} to the node, whose home may not be the runner's. */
    public static String path(String path) {
        if (path.equals("~")) {
            return "\"$HOME\"";
        }
        if (path.startsWith("~/")) {
            return "\"$HOME\"" + quote(path.substring(1));
        }
        return quote(path.startsWith("-") ? "./" + path : path);
    }

    /**
     * Returns {@code export} statements for the variables. Values are literal, with one exception: a value that starts
     * with {@code $NAME:} or ends with {@code :$NAME}, where NAME is the variable being set, extends the node's value.
     */
    public static String exports(Map<String, String> env) {
        StringBuilder script = new StringBuilder();
        env.forEach((name, value) -> {
            checkVariableName(name);
            script.append("export ")
                    .append(name)
                    .append('=')
                    .append(valueOf(name, value))
                    .append("; ");
        });
        return script.toString();
    }

    /** Throws {@link IllegalArgumentException} unless the text can name an environment variable. */
    public static void checkVariableName(String name) {
        if (!VARIABLE_NAME.matcher(name).matches()) {
            // What follows an equals sign or a colon is a value, and may be a secret.
            throw new IllegalArgumentException(
                    "'" + name.replaceFirst("(?s)([=:]).+", "$1...") + "' cannot name an environment variable");
        }
    }

    // The colon is left out where the variable is unset, since an empty path entry means the current folder.
    private static String valueOf(String name, String value) {
        for (String self : List.of("$" + name, "${" + name + "}")) {
            if (value.endsWith(":" + self)) {
                return quote(value.substring(0, value.length() - self.length() - 1)) + "\"${" + name + ":+:$" + name
                        + "}\"";
            }
            if (value.startsWith(self + ":")) {
                return "\"${" + name + ":+$" + name + ":}\"" + quote(value.substring(self.length() + 1));
            }
        }
        return quote(value);
    }
}
