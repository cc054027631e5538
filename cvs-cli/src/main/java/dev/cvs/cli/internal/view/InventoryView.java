package dev.cvs.cli.internal.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.ops.Acceptance;
import dev.cvs.report.internal.shared.CsvText;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Inventory;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Shows what nodes have. */
public final class InventoryView {
    /** These differ between parts that are alike. */
    private static final ImmutableSet<String> PLACES = ImmutableSet.of(PartDetails.ADDRESS, PartDetails.NEAREST_GPUS);

    private InventoryView() {}

    /** The largest set of like nodes in full, and of each other set what it lacks and what it has instead. */
    public static String folded(Map<String, Inventory> nodes) {
        ListMultimap<List<String>, String> alike =
                Multimaps.index(nodes.keySet(), node -> lines(requireNonNull(nodes.get(node))));
        List<List<String>> kinds = alike.keySet().stream()
                .sorted(Comparator.comparingInt(kind -> -alike.get(kind).size()))
                .toList();
        StringBuilder text = new StringBuilder();
        for (List<String> kind : kinds) {
            List<String> usual = kinds.get(0);
            text.append(FoldedView.heading(alike.get(kind))).append('\n');
            if (kind.equals(usual)) {
                kind.forEach(line -> text.append("  " + line + "\n"));
            } else {
                usual.stream().filter(line -> !kind.contains(line)).forEach(line -> text.append("- " + line + "\n"));
                kind.stream().filter(line -> !usual.contains(line)).forEach(line -> text.append("+ " + line + "\n"));
            }
        }
        return text.toString();
    }

    private static List<String> lines(Inventory node) {
        ListMultimap<List<String>, String> names = LinkedListMultimap.create();
        for (Inventory.Part part : node.parts()) {
            String details = Joiner.on(", ")
                    .withKeyValueSeparator(" ")
                    .join(Maps.filterKeys(part.details(), name -> !PLACES.contains(name)));
            // Two programs of one version have nothing to do with each other.
            String apart =
                    part.kind().equals(Inventory.Part.SOFTWARE) && !part.model().equals(PartDetails.INSTALLED)
                            ? part.name()
                            : "";
            names.put(List.of(part.kind(), part.model(), details, apart), part.name());
        }
        return names.asMap().entrySet().stream()
                .map(same -> ReportText.oneLine(Strings.padEnd(same.getKey().get(0), 10, ' ')
                        + (same.getKey().get(0).equals(Inventory.Part.GPU)
                                ? HostList.fold(same.getValue())
                                : String.join(" ", same.getValue()))
                        + ": "
                        + Stream.of(same.getKey().get(1), same.getKey().get(2))
                                .filter(words -> !words.isEmpty())
                                .collect(joining("; "))))
                .toList();
    }

    public static String csv(Map<String, Inventory> nodes) {
        Set<String> details = new TreeSet<>();
        nodes.values()
                .forEach(node -> node.parts()
                        .forEach(part -> details.addAll(part.details().keySet())));
        StringBuilder text =
                new StringBuilder(row(Stream.of("node", "kind", "name", "model", "serial"), details.stream()));
        nodes.forEach((node, inventory) -> inventory
                .parts()
                .forEach(part -> text.append(row(
                        Stream.of(
                                node,
                                part.kind(),
                                part.name(),
                                part.model(),
                                part.serial().orElse("")),
                        details.stream().map(name -> part.detail(name).orElse(""))))));
        return text.toString();
    }

    private static String row(Stream<String> first, Stream<String> rest) {
        return CsvText.row(Stream.concat(first, rest).map(ReportText::oneLine).map(CsvText::cell));
    }

    public static String json(Acceptance.Survey survey) {
        List<Map<String, String>> trouble = Lists.transform(
                survey.trouble(),
                finding -> ImmutableMap.of(
                        "node", finding.node().orElse(""), "code", finding.code(), "message", finding.message()));
        return JsonView.of(ImmutableMap.of("nodes", survey.nodes(), "trouble", trouble)) + "\n";
    }
}
