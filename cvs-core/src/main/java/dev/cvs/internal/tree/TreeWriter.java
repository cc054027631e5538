package dev.cvs.internal.tree;

import java.io.StringWriter;
import java.util.List;
import java.util.Set;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Writes a {@link Tree} as YAML that parses back to the same tree. */
public final class TreeWriter {
    private static final Resolver RESOLVER = new Resolver();

    private TreeWriter() {}

    public static String yaml(Tree tree) {
        return write(node(tree, DumperOptions.FlowStyle.BLOCK));
    }

    /** A single value as it is, and anything else in brackets. */
    public static String oneLine(Tree tree) {
        if (tree instanceof Tree.Scalar scalar) {
            return scalar.text();
        }
        return tree instanceof Tree.Empty
                ? ""
                : write(node(tree, DumperOptions.FlowStyle.FLOW)).strip();
    }

    private static String write(Node node) {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        StringWriter text = new StringWriter();
        new Yaml(options).serialize(node, text);
        return text.toString();
    }

    private static Node node(Tree tree, DumperOptions.FlowStyle style) {
        if (tree instanceof Tree.Mapping mapping) {
            List<NodeTuple> entries = mapping.entries().entrySet().stream()
                    .map(entry -> new NodeTuple(
                            scalar(entry.getKey()), node(entry.getValue().value(), style)))
                    .toList();
            return new MappingNode(Tag.MAP, entries, style);
        }
        if (tree instanceof Tree.Sequence sequence) {
            return new SequenceNode(
                    Tag.SEQ,
                    sequence.items().stream().map(item -> node(item, style)).toList(),
                    style);
        }
        return tree instanceof Tree.Scalar scalar
                ? scalar(scalar.text())
                : new ScalarNode(Tag.NULL, "null", null, null, DumperOptions.ScalarStyle.PLAIN);
    }

    /** A tree keeps a number's text, so numbers and truth values need no quotes. */
    private static Node scalar(String text) {
        Tag implied = RESOLVER.resolve(NodeId.scalar, text, true);
        Tag tag = Set.of(Tag.INT, Tag.FLOAT, Tag.BOOL).contains(implied) ? implied : Tag.STR;
        return new ScalarNode(
                tag,
                text,
                null,
                null,
                text.contains("\n") ? DumperOptions.ScalarStyle.LITERAL : DumperOptions.ScalarStyle.PLAIN);
    }
}
