package dev.cvs.cli.internal.vet;

import dev.cvs.ConfigException;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.ops.DrainPolicy;
import dev.cvs.ops.Vetting;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Percent;
import dev.cvs.slurm.NodeChange;
import dev.cvs.slurm.SlurmException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The options of {@code cvs vet} that change nodes' states in Slurm. */
final class DrainOptions {

    @Option(names = "--drain", description = "Drain in Slurm the nodes that failed.")
    boolean drain;

    @Option(names = "--drain-unchecked", description = "Drain those, and also the nodes that could not be checked.")
    boolean unchecked;

    @Option(
            names = "--max-drain",
            paramLabel = "N|N%",
            description =
                    "The most nodes that CVS may keep drained at a time, counting its earlier drains. Default: 10%%.")
    Optional<String> cap = Optional.empty();

    @Option(
            names = "--undrain",
            description = "Return the nodes that we drained, if they now pass the check that they failed.")
    boolean undrain;

    @Option(
            names = "--preview",
            description = "Check the nodes and say what would be drained or returned, but change nothing.")
    boolean preview;

    /** Refuses bad options before any node is touched. */
    DrainPolicy policy() {
        if (preview && !(drain || unchecked || undrain)) {
            throw new ConfigException("--preview needs --drain or --undrain");
        }
        DrainPolicy policy = cap.map(DrainOptions::capped).orElseGet(DrainPolicy::usual);
        policy = unchecked ? policy.withUnchecked() : policy;
        return preview ? policy.withPreview() : policy;
    }

    private static DrainPolicy capped(String cap) {
        if (!cap.matches("\\d{1,9}|(\\d\\d?(\\.\\d+)?|100)%")) {
            throw new ConfigException(
                    "--max-drain takes a number of nodes or a share such as 5%, and not '" + cap + "'");
        }
        return cap.endsWith("%")
                ? DrainPolicy.usual().withCap(Percent.parse(cap))
                : DrainPolicy.usual().withCap(Integer.parseInt(cap));
    }

    /** A refusal is reported, but changes nothing about which nodes are fit. */
    void apply(Vetting vetting, Vetting.Result result, DrainPolicy policy, Terminal terminal) {
        // Returns come first, since they make room under the cap.
        if (undrain) {
            report(
                    terminal,
                    "return",
                    () -> vetting.undrain(result, policy),
                    preview ? " would be returned to service" : " is back in service",
                    " stays drained: ");
        }
        if (drain || unchecked) {
            report(
                    terminal,
                    "drain",
                    () -> vetting.drain(result, policy),
                    preview ? " would be drained: " : " is drained: ",
                    " is NOT drained; see --max-drain: ");
        }
    }

    private static void report(
            Terminal terminal, String verb, Supplier<List<NodeChange>> changes, String done, String withheld) {
        try {
            for (NodeChange change : changes.get()) {
                String what = switch (change.kind()) {
                    case CHANGED, UNCHANGED -> done;
                    case FOREIGN -> " was taken out of service by someone else, and is left so: ";
                    case WITHHELD -> withheld;
                };
                terminal.err().println(ReportText.oneLine(change.node() + what + change.reason()));
            }
        } catch (SlurmException e) {
            terminal.warn(List.of("could not " + verb + " nodes, which Slurm allows only to root and its operators: "
                    + e.getMessage()));
        }
    }
}
