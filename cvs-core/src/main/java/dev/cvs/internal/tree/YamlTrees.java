package dev.cvs.internal.tree;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/** Reads YAML from the parser's events, so that a limit is met before the memory is spent. */
final class YamlTrees {
    /** The parser's time grows with the square of a word's length. */
    private static final int MAX_LINE_CHARS = 256 << 10;
    /** YAML reads ~ as null too, but here it is far more likely the home folder. */
    private static final ImmutableSet<String> NULLS = ImmutableSet.of("", "null", "Null", "NULL");

    private static final Pattern BARE_HOST_LIST = Pattern.compile("[\\[{][^\\]}]{0,200}\\w\\[");
    private static final CharMatcher BLANKS = CharMatcher.anyOf(" \t");
    private static final String STANDARD_TAG =
            "tag:yaml.org,2002:(yaml|merge|set|pairs|omap|binary|int|float|timestamp|bool|null|str|seq|map)";
    private static final String QUOTE_IT = "put quotes around a value that starts with ";

    /** The parser's words for the commonest slips, and ours. */
    private static final ImmutableMap<String, String> PLAIN_WORDS = ImmutableMap.of(
            "found character '`'",
            "a line starts with a backquote; remove the fence of a code block",
            "(TAB)",
            "it has a tab where YAML allows only spaces",
            "but found '<block mapping start>'",
            "this line is not indented like the keys beside it",
            "mapping values are not allowed",
            "a key cannot start here; check this line's indentation, and put quotes around a value that holds ': '",
            "unknown escape character",
            "a backslash is special in double quotes; use single quotes",
            // The handle is the start of the value, which may be a password.
            "tag handle",
            QUOTE_IT + "!");

    private final Parser events;
    private final TreeBuilder trees;
    /** An anchor is empty while its own value is being read. */
    private final Map<String, Optional<Tree>> anchors = new HashMap<>();

    private YamlTrees(String text, TreeBuilder trees) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        events = new ParserImpl(new StreamReader(text), options);
        this.trees = trees;
    }

    static Tree parse(String text, TreeBuilder trees) {
        String tidy = tidy(text, trees);
        try {
            return new YamlTrees(tidy, trees).document();
        } catch (MarkedYAMLException e) {
            int line = e.getProblemMark() == null ? 0 : e.getProblemMark().getLine() + 1;
            throw invalid(trees.place(line), reason(e) + hints(tidy, line));
        } catch (YAMLException e) {
            throw invalid(trees.place(0), String.valueOf(e.getMessage()));
        }
    }

    /** Drops the blanks at the ends of lines: YAML refuses a tab there, and in a script they undo a backslash. */
    private static String tidy(String text, TreeBuilder trees) {
        StringBuilder tidy = new StringBuilder(text.length());
        int number = 0;
        for (String line : Splitter.on('\n').split(text.replace("\r\n", "\n").replace('\r', '\n'))) {
            SourceLocation place = trees.place(++number);
            if (line.length() > MAX_LINE_CHARS) {
                throw new ConfigException(
                        place + ": the line is longer than the limit of " + new ByteSize(MAX_LINE_CHARS));
            }
            line.codePoints()
                    .filter(character -> !StreamReader.isPrintable(character))
                    .findFirst()
                    .ifPresent(character -> {
                        throw invalid(
                                place,
                                "it holds the control character " + TypoHints.name(character)
                                        + "; is this a text file?");
                    });
            tidy.append(number == 1 ? "" : "\n").append(BLANKS.trimTrailingFrom(line));
        }
        return tidy.toString();
    }

    private static String reason(MarkedYAMLException e) {
        String problem = String.valueOf(e.getProblem());
        for (Map.Entry<String, String> words : PLAIN_WORDS.entrySet()) {
            if (problem.contains(words.getKey())) {
                return words.getValue();
            }
        }
        if (problem.contains("could not find expected ':'") && e.getContextMark() != null) {
            return "line " + (e.getContextMark().getLine() + 1) + " needs a colon and a space after its key";
        }
        return e.getContext() == null || e.getContextMark() == null
                ? problem
                : problem + " (" + e.getContext() + " on line "
                        + (e.getContextMark().getLine() + 1) + ")";
    }

    private static String hints(String text, int line) {
        String written = text.lines().skip(Math.max(0, line - 1)).findFirst().orElse("");
        return (BARE_HOST_LIST.matcher(written).find() ? "; inside [...] or {...}, put quotes around a host list" : "")
                + (text.indexOf('\u00A0') < 0
                        ? ""
                        : "; the file has no-break spaces, which YAML does not take for spaces");
    }

    private static ConfigException invalid(SourceLocation place, String why) {
        return new ConfigException(place + ": not valid YAML: " + why);
    }

    /** A stray {@code ---} makes an empty document, which does no harm. */
    private Tree document() {
        Tree root = new Tree.Empty(trees.place(1));
        events.getEvent();
        while (events.getEvent().is(Event.ID.DocumentStart)) {
            Tree next = value(events.getEvent(), 0);
            events.getEvent();
            if (!(next instanceof Tree.Empty)) {
                if (!(root instanceof Tree.Empty)) {
                    throw new ConfigException(
                            next.place() + ": a second document starts here; a file may hold only one");
                }
                root = next;
            }
        }
        return root;
    }

    private Tree value(Event event, int depth) {
        SourceLocation place = placeOf(event);
        if (event instanceof AliasEvent alias) {
            Tree target = anchored(alias.getAnchor(), place);
            trees.countAlias(place, target, depth);
            return target;
        }
        trees.count(place, depth);
        refuseTag(event, place);
        String anchor = ((NodeEvent) event).getAnchor();
        if (anchor != null) {
            anchors.put(anchor, Optional.empty());
        }
        Tree tree = event instanceof ScalarEvent scalar
                ? scalar(scalar, place)
                : event.is(Event.ID.SequenceStart) ? sequence(place, depth) : mapping(place, depth);
        if (anchor != null) {
            anchors.put(anchor, Optional.of(tree));
        }
        return tree;
    }

    /** The alias is not named, since it may be a password that starts with an asterisk. */
    private Tree anchored(String name, SourceLocation place) {
        Optional<Tree> target = anchors.get(name);
        if (target == null) {
            throw invalid(place, "no anchor has the name of this alias; " + QUOTE_IT + "*");
        }
        return target.orElseThrow(() -> new ConfigException(place
                + ": an alias inside its own anchor is nested more than " + ParseLimits.MAX_DEPTH + " levels deep"));
    }

    /** A tag would vanish from the value, and turn {@code ! grep error log} into its opposite. */
    private static void refuseTag(Event event, SourceLocation place) {
        String tag = event instanceof ScalarEvent scalar ? scalar.getTag() : ((CollectionStartEvent) event).getTag();
        if (tag != null && !tag.matches(STANDARD_TAG)) {
            throw new ConfigException(place + ": YAML tags have no meaning here; " + QUOTE_IT + "!");
        }
    }

    private static Tree scalar(ScalarEvent scalar, SourceLocation place) {
        boolean empty = scalar.isPlain() && scalar.getTag() == null && NULLS.contains(scalar.getValue());
        return empty ? new Tree.Empty(place) : new Tree.Scalar(place, scalar.getValue(), !scalar.isPlain());
    }

    private Tree sequence(SourceLocation place, int depth) {
        List<Tree> items = new ArrayList<>();
        for (Event item = events.getEvent(); !item.is(Event.ID.SequenceEnd); item = events.getEvent()) {
            items.add(value(item, depth + 1));
        }
        return new Tree.Sequence(place, items);
    }

    private Tree mapping(SourceLocation place, int depth) {
        Map<String, Tree.Entry> entries = new LinkedHashMap<>();
        List<Tree> merged = new ArrayList<>();
        for (Event start = events.getEvent(); !start.is(Event.ID.MappingEnd); start = events.getEvent()) {
            Tree key = start instanceof ScalarEvent word && word.getAnchor() == null
                    ? new Tree.Scalar(placeOf(start), word.getValue())
                    : value(start, depth + 1);
            Tree value = value(events.getEvent(), depth + 1);
            if (start instanceof ScalarEvent word
                    && word.isPlain()
                    && word.getValue().equals("<<")) {
                merged.addAll(Tree.items(value));
            } else if (key instanceof Tree.Scalar name) {
                trees.put(entries, name.text(), new Tree.Entry(placeOf(start), value));
            } else {
                trees.problems.add(placeOf(start), "a key must be plain text");
            }
        }
        for (Tree defaults : merged) {
            if (defaults instanceof Tree.Mapping mapping) {
                mapping.entries().forEach(entries::putIfAbsent);
            } else {
                trees.problems.add(defaults.place(), "<< takes keys and values, not " + defaults.kind());
            }
        }
        return new Tree.Mapping(place, entries);
    }

    private SourceLocation placeOf(Event event) {
        return trees.place(event.getStartMark().getLine() + 1);
    }
}
