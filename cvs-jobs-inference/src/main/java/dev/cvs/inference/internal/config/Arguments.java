package dev.cvs.inference.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Iterables;
import dev.cvs.Numbers;
import dev.cvs.Shell;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The words of a command line. They are kept as a list until the end, so that no value can split or vanish. */
public final class Arguments {
    private static final Pattern WORD = Pattern.compile("(?:[^\\s'\"]++|'[^']*+'|\"[^\"]*+\"|['\"])++");
    private static final Pattern QUOTED = Pattern.compile("'([^']*+)'|\"([^\"]*+)\"");

    private final String key;
    private final List<String> words = new ArrayList<>();

    private Arguments(String key) {
        this.key = key;
    }

    public static Arguments program(String... words) {
        Arguments command = new Arguments("");
        command.words.addAll(List.of(words));
        return command;
    }

    /** The arguments that the user gave under a key. An item like {@code --dtype auto} is two words. */
    public static Arguments of(String key, List<String> items) {
        Arguments arguments = new Arguments(key);
        items.forEach(item ->
                arguments.words.addAll(item.matches("(?s)\\s*--?[\\w.-]+(=\\S*)?\\s.*") ? split(item) : List.of(item)));
        return arguments;
    }

    /** Words as a shell divides and unquotes them, with nothing expanded. */
    public static List<String> split(String text) {
        return WORD.matcher(text)
                .results()
                .map(word -> QUOTED.matcher(word.group())
                        .replaceAll(quoted ->
                                Matcher.quoteReplacement(quoted.group(1) == null ? quoted.group(2) : quoted.group(1))))
                .toList();
    }

    /** Refuses flags that would silently replace ours, each with the key that sets it. */
    public void refuse(Map<String, String> owned) {
        owned.forEach(
                (flag, owner) -> checkArgument(!has(flag), "%s cannot hold %s, which is set by %s", key, flag, owner));
    }

    public boolean has(String flag) {
        return words.stream().anyMatch(word -> names(word, flag));
    }

    public Optional<String> valueOf(String flag) {
        return IntStream.range(0, words.size())
                .filter(index -> names(words.get(index), flag))
                .mapToObj(index -> words.get(index).length() > flag.length()
                        ? words.get(index).substring(flag.length() + 1)
                        : Iterables.get(words, index + 1, ""))
                .findFirst();
    }

    public Arguments set(String flag, Object... values) {
        words.add(flag);
        Stream.of(values)
                .forEach(
                        value -> words.add(value instanceof Double number ? Numbers.format(number) : value.toString()));
        return this;
    }

    public Arguments set(String flag, OptionalInt value) {
        return value.isPresent() ? set(flag, value.getAsInt()) : this;
    }

    /** Leaves out a size of 1, so that a version without the flag still runs. */
    public Arguments size(String flag, int size) {
        return size > 1 ? set(flag, size) : this;
    }

    public Arguments flag(String flag, boolean wanted) {
        return wanted ? set(flag) : this;
    }

    public Arguments then(Arguments more) {
        words.addAll(more.words);
        return this;
    }

    /** Puts other words in the place of a bare flag. */
    public Arguments replace(String flag, String... others) {
        for (int at = words.indexOf(flag); at >= 0; at = words.indexOf(flag)) {
            words.remove(at);
            words.addAll(at, List.of(others));
        }
        return this;
    }

    @Override
    public String toString() {
        return Shell.join(words);
    }

    /** vLLM takes underscores for dashes. */
    private static boolean names(String word, String flag) {
        return (word + "=").replace('_', '-').startsWith(flag.replace('_', '-') + "=");
    }
}
