package dev.cvs.burnin.internal.dcgm;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the table that {@code dcgmi diag} prints without {@code -j}. */
final class DcgmTable {
    private static final Pattern CATEGORY = Pattern.compile("[|+]-++ ++([A-Za-z][\\w ]*?) ++-.*");
    private static final Pattern ROW = Pattern.compile("\\|([^|]*+)\\| ?([^|]*+)\\|?");
    private static final Pattern STATUS = Pattern.compile(
            "(?:([A-Z]{3,8}) ?(\\d++): )?(Pass|Fail|Skip|Warn|Not Run)(?: - (?:All|GPUs?: ([\\d, ]++)))?");
    private static final Pattern REMARK = Pattern.compile("(Warning|Error|Info)(?:: ([A-Z]{3,8}) ?(\\d++))?");
    private static final Pattern NAMED_GPU = Pattern.compile("^GPU (\\d++)\\b");

    /** DCGM wraps a message after so many characters, also within a word. */
    private static final int WIDTH = 45;

    private final ToolReader reader;
    private final List<DcgmResult> results;
    private final StringBuilder message = new StringBuilder();
    private Optional<MatchResult> remark = Optional.empty();
    private String category = "";
    private String test = "";
    private int firstOfTest;
    private boolean open;

    DcgmTable(ToolReader reader, List<DcgmResult> results) {
        this.reader = reader;
        this.results = results;
    }

    /** Whether the line is part of a table. */
    boolean read(String text, LogLine line) {
        Matcher heading = CATEGORY.matcher(text);
        Matcher row = ROW.matcher(text);
        if (heading.matches()) {
            closeRemark();
            category = heading.group(1);
            open = true;
        } else if (text.matches("\\+[-+]++")) {
            closeRemark();
            open = results.isEmpty() || !text.endsWith("-+") || text.indexOf('+', 1) == text.length() - 1;
        } else if (row.matches()) {
            open = true;
            row(row.group(1).strip(), row.group(2).stripTrailing(), line);
        } else {
            return false;
        }
        return true;
    }

    void conclude() {
        closeRemark();
        if (open) {
            reader.incomplete("the output ends in the middle of the table");
        }
    }

    private void row(String name, String cell, LogLine line) {
        Matcher status = STATUS.matcher(cell.strip());
        Matcher kind = REMARK.matcher(name);
        if (kind.matches()) {
            closeRemark();
            remark = Optional.of(kind.toMatchResult());
            message.append(Strings.padEnd(cell, WIDTH, ' '));
        } else if (status.matches()) {
            closeRemark();
            if (!name.isEmpty()) {
                test = name;
                firstOfTest = results.size();
            }
            String ids = requireNonNullElse(status.group(2), Strings.nullToEmpty(status.group(4)));
            DcgmResult.devices(requireNonNullElse(status.group(1), "GPU"), ids)
                    .forEach(device -> results.add(new DcgmResult(
                            category, test, device, Ascii.toLowerCase(status.group(3)), List.of(), "", line)));
        } else if (name.isEmpty() && remark.isPresent()) {
            message.append(Strings.padEnd(cell, WIDTH, ' '));
        } else if (name.equals("DCGM Version") || name.equals("Driver Version Detected")) {
            reader.fact(name.startsWith("DCGM") ? "dcgm" : "driver", cell.strip());
        } else if (!name.equals("Diagnostic") || !cell.strip().equals("Result")) {
            unknown(line);
        }
    }

    /** A status that is not understood must not read as no failure. */
    private void unknown(LogLine line) {
        if (!category.equals("Metadata")) {
            reader.report(Finding.error("unreadable", "a row is not understood: " + ToolReader.quote(line))
                    .shownBy(line));
        }
    }

    /** Gives a warning to the results of the test before it: to the GPU that it names, or else to those that did not pass. */
    private void closeRemark() {
        remark.filter(kind -> !kind.group(1).equals("Info")).ifPresent(kind -> {
            String text = String.join(" ", ToolReader.words(message.toString()));
            String device = kind.group(2) != null
                    ? Ascii.toLowerCase(kind.group(2)) + kind.group(3)
                    : NAMED_GPU
                            .matcher(text)
                            .results()
                            .map(gpu -> "gpu" + gpu.group(1))
                            .findFirst()
                            .orElse("");
            List<DcgmResult> own = results.subList(firstOfTest, results.size());
            Stream.<Predicate<DcgmResult>>of(
                            result -> result.device().equals(device),
                            result -> !result.status().equals("pass"),
                            result -> true)
                    .filter(chosen -> own.stream().anyMatch(chosen))
                    .findFirst()
                    .ifPresent(chosen -> own.replaceAll(
                            result -> chosen.test(result) ? result.plus(new DcgmMessage(text)) : result));
        });
        remark = Optional.empty();
        message.setLength(0);
    }
}
