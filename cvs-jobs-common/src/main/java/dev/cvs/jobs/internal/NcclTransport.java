package dev.cvs.jobs.internal;

import static java.util.Objects.requireNonNullElse;

import dev.cvs.cluster.ExecResult;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from the log of NCCL or RCCL how the data went between the nodes. Where RDMA does not work, the library takes TCP
 * and does not warn.
 */
public final class NcclTransport {
    /**
     * Defines {@code survey_rdma} for the checks before a launch, and {@code use_interface HOST} and {@code watch_nccl} for the
     * script that starts the library. The last makes it print the lines that this class reads.
     */
    public static final String FUNCTIONS =
            NodeDiscovery.FIND_INTERFACE + NodeDiscovery.SYSFS + Bundled.script(NcclTransport.class, "nccl.sh");

    public static final String UNKNOWN = "no-transport";

    private static final String FALLBACK = "tcp-fallback";
    private static final String TURN_OFF = "; if TCP is meant, set NCCL_NET: Socket in env";

    private static final Pattern NETWORK = Pattern.compile("NCCL INFO Using network (\\S.{0,60})");
    private static final Pattern CHANNEL = Pattern.compile(" via (?:NET/([^/]{1,60})/|P2P|SHM|direct shared)");
    private static final Pattern OFI_ON_TCP = Pattern.compile("NET/OFI Selected [Pp]rovider is (?:tcp|sockets)");
    private static final Pattern TURNED_OFF =
            Pattern.compile("NCCL_IB_DISABLE set by environment to [1-9]|NCCL_NET set by environment to (?i:socket)");
    private static final Pattern DEVICE = Pattern.compile("NET/IB : (?:Using \\[0]|Unable to (?:open|query) device)");

    /** What {@code survey_rdma} says of a node. */
    private enum Rdma {
        ACTIVE,
        DOWN,
        NONE,
        OFF;

        static Rdma in(ExecResult survey) {
            return Stream.of(values())
                    .filter(state -> survey.stdout().lines().anyMatch(("cvs-rdma " + state)::equalsIgnoreCase))
                    .findFirst()
                    .orElse(NONE);
        }
    }

    private @Nullable LogLine chosen;
    private String network = "";
    private @Nullable LogLine chosenTcp;
    private @Nullable LogLine channelOnTcp;
    private boolean channels;
    private boolean ofiOnTcp;
    private boolean turnedOff;
    private boolean device;

    /** Takes the next line of any rank. */
    public void accept(LogLine line) {
        String text = line.text();
        // A debug log has a line for each collective, so the patterns only see those that could match.
        if (!text.contains("NCCL ")
                || !(text.contains("NET/")
                        || text.contains(" via ")
                        || text.contains("network")
                        || text.contains("NCCL_"))) {
            return;
        }
        Matcher match = NETWORK.matcher(text);
        if (match.find()) {
            note(match.group(1).strip(), line);
            chosenTcp = chosenTcp == null && isTcp(match.group(1).strip()) ? line : chosenTcp;
        } else if (match.usePattern(CHANNEL).find(0)) {
            channels = true;
            if (match.group(1) != null) {
                note(match.group(1), line);
                channelOnTcp = channelOnTcp == null && isTcp(match.group(1)) ? line : channelOnTcp;
            }
        } else {
            ofiOnTcp |= OFI_ON_TCP.matcher(text).find();
            turnedOff |= TURNED_OFF.matcher(text).find();
            device |= DEVICE.matcher(text).find();
        }
    }

    /** The library's name for its network, such as {@code IB} or {@code Socket}. */
    public Optional<String> network() {
        return chosen == null ? Optional.empty() : Optional.of(network);
    }

    /**
     * Judges a run of our own across several nodes.
     *
     * @param surveys each node's answer to {@code survey_rdma}
     * @param sound whether the run was otherwise good, and so must have named its network
     */
    public List<Finding> judge(List<ExecResult> surveys, boolean sound) {
        Map<String, Rdma> nodes = new LinkedHashMap<>();
        surveys.forEach(survey -> nodes.put(survey.node(), Rdma.in(survey)));
        boolean anyActive = nodes.containsValue(Rdma.ACTIVE);
        if (!anyActive && !nodes.containsValue(Rdma.DOWN)) {
            return nodes.containsValue(Rdma.OFF)
                    ? List.of()
                    : onTcp(Verdict.PASS, "the nodes have no RDMA devices").stream()
                            .toList();
        }
        if (sound && chosen == null) {
            return List.of(Finding.error(
                    UNKNOWN,
                    "the library did not say whether it used RDMA; NCCL_DEBUG, NCCL_DEBUG_SUBSYS or NCCL_DEBUG_FILE was"
                            + " changed on the way to it"));
        }
        if (!anyActive) {
            return onTcp(Verdict.ERROR, "no RDMA port is active on any node" + TURN_OFF).stream()
                    .toList();
        }
        List<Finding> findings = new ArrayList<>();
        nodes.forEach((node, rdma) -> (switch (rdma) {
                    case ACTIVE -> Optional.<Finding>empty();
                    case DOWN -> onTcp(Verdict.FAIL, "no RDMA port of this node is active");
                    case NONE -> onTcp(Verdict.ERROR, "this node has no RDMA device, unlike others" + TURN_OFF);
                    case OFF -> onTcp(Verdict.ERROR, "NCCL's settings turn RDMA off on this node, but not on others");
                })
                .ifPresent(finding -> findings.add(finding.on(node))));
        if (findings.isEmpty()) {
            onTcp(
                            Verdict.ERROR,
                            "the nodes have active RDMA ports; check NCCL_IB_HCA, libibverbs, the network plug-in, and that a"
                                    + " container has /dev/infiniband" + TURN_OFF)
                    .ifPresent(findings::add);
        }
        return findings;
    }

    /** Judges a saved log of a run across several nodes, of whose devices only the log tells. */
    public Optional<Finding> judgeSaved() {
        if (turnedOff) {
            return Optional.empty();
        }
        return device
                ? onTcp(Verdict.FAIL, "the log shows RDMA devices")
                : onTcp(Verdict.PASS, "the library found no RDMA device that it could use");
    }

    private void note(String name, LogLine line) {
        network = chosen == null ? name : network;
        chosen = requireNonNullElse(chosen, line);
    }

    private boolean isTcp(String name) {
        return name.equals("Socket") || (ofiOnTcp && (name.endsWith("Libfabric") || name.equals("OFI")));
    }

    /** The library chooses a network even if NVLink joins the nodes, so the channels decide where the log has any. */
    private Optional<Finding> onTcp(Verdict verdict, String devices) {
        return Optional.ofNullable(channels ? channelOnTcp : chosenTcp)
                .map(line -> Finding.of(
                                verdict, FALLBACK, "the data went between the nodes over TCP sockets: " + devices)
                        .shownBy(line));
    }
}
