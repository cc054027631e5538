package dev.cvs.translate;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keys and values in a file that is being translated. Comment keys are gone and placeholders are filled in.
 *
 * <p>It remembers which keys were read. A value of the wrong kind reads as absent and is noted, with its line, as a
 * problem of the file; the translation is then refused with all its problems at once.
 *
 * <p>Only CVS implements it, and may add methods.
 */
public interface Section {
    /** The file that it is in. */
    Path file();

    /** Its keys, in order. Asking does not count as reading them. */
    List<String> keys();

    /** A single value that is not blank, of any type that a configuration class may have. */
    <T> Optional<T> value(String key, Class<T> type);

    /** A single value that is not blank, as it was written. */
    default Optional<String> text(String key) {
        return value(key, String.class);
    }

    /** Like {@link #text}, but absence is a problem, and then the text is empty. */
    String required(String key);

    /** A list of single values. */
    List<String> texts(String key);

    /** Like {@link #texts}, with the items of nested lists in their places. */
    List<String> flatTexts(String key);

    /** All its values by key, blank ones too. A list or mapping is given in YAML's one-line form. */
    Map<String, String> textsByKey();

    /** The keys and values under a key as JSON, for a program that takes them so; empty for anything but a mapping. */
    Optional<String> json(String key);

    /** The keys under a key; none if it is absent. */
    Section section(String key);

    /** A list of sections. */
    List<Section> sections(String key);

    /** Another file, named relative to this one's folder. Its unread keys are reported too. */
    Section open(Path other);

    /** ROCm CVS's {@code container} block under this key, as the value of a job's {@code container}. */
    Optional<Object> container(String key);

    /** Tells the user that the key, if it is there, is not honoured, and why. It must not be a limit or a check that is on. */
    void drop(String key, String why);

    /** Like {@link #drop}, for a limit or a check that the key switches on. The rest runs, and the run cannot pass. */
    void leaveUnchecked(String key, String why);

    /** Tells the user something about a key. */
    void warn(String key, String message);

    /** Notes a problem with a key, which keeps the file from being used. */
    void refuse(String key, String message);
}
