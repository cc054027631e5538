package dev.cvs.health.internal.kernel;

import static dev.cvs.health.internal.kernel.KernelEvent.APPLICATION;
import static dev.cvs.health.internal.kernel.KernelEvent.REPLACE;
import static dev.cvs.health.internal.kernel.KernelEvent.RESEAT;
import static dev.cvs.health.internal.kernel.KernelEvent.RESET;
import static dev.cvs.health.internal.kernel.KernelEvent.WATCH;
import static dev.cvs.health.internal.kernel.KernelEvent.critical;
import static dev.cvs.health.internal.kernel.KernelEvent.fault;
import static dev.cvs.health.internal.kernel.KernelEvent.warning;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which kernel messages mean what. Each rule is a whole phrase, so that a message that merely says "error" is no match. */
final class KernelRules {
    /** A message must have one of the phrases, which are plain text, and then match the pattern. */
    private record Rule(List<String> phrases, Pattern pattern, Function<Matcher, KernelEvent> event) {}

    static final KernelEvent LINK_DOWN =
            warning("link-down", "a network link went down", "check the cable, the optics and the switch port");
    static final KernelEvent LINK_UP = warning("link-up", "a network link came up", "none");
    static final KernelEvent AER_CORRECTED = warning("pcie-corrected", "a corrected PCIe error", WATCH);

    private static final String AMD = "(amdgpu|kfd).*";
    private static final ImmutableList<Rule> RULES = ImmutableList.of(
            new Rule(
                    List.of("NVRM: Xid"),
                    Pattern.compile("NVRM: Xid \\([^)]*\\): (\\d{1,6})(.*)"),
                    found -> Xids.of(Integer.parseInt(found.group(1)), found.group(2))),
            rule("SXid", "SXid .*Non-fatal", warning("nvswitch-non-fatal", "a non-fatal NVSwitch error", WATCH)),
            rule(
                    "SXid",
                    "SXid .*: \\d+, Fatal",
                    critical("nvswitch-fatal", "a fatal NVSwitch error", "reset all GPUs and NVSwitches")),
            rule("fallen off the bus", "", critical("gpu-lost", "a GPU has fallen off the bus", RESEAT)),
            rule("device lost from bus", "", critical("gpu-lost", "a GPU has fallen off the bus", RESEAT)),
            rule("RmInitAdapter failed", "", critical("gpu-init", "a GPU failed to initialise", RESET)),
            rule(
                    "reset",
                    "(GPU|ASIC|mode\\d) reset(\\(\\d+\\))? failed",
                    critical("amdgpu-reset-failed", "a GPU reset failed", "reboot the node")),
            rule(
                    "GPU reset begin|GPU hang|unrecoverable state|fence wait loop timeout",
                    "",
                    critical("amdgpu-reset", "a GPU hung or was reset", RESET)),
            rule(
                    "uncorrectable hardware error|Uncorrectable error detected|ERREVENT_ATHUB|oison",
                    AMD
                            + "((?<![\\d ])\\s*uncorrectable hardware error\\(|\\b[1-9]\\d* (new )?uncorrectable hardware error|Uncorrectable error detected"
                            + "|ERREVENT_ATHUB|[Pp]oison (is )?consum)",
                    critical("amdgpu-ras", "an uncorrectable GPU error", REPLACE)),
            rule(
                    "correctable hardware error|deferred hardware error",
                    AMD + "\\b[1-9]\\d* (new )?(correctable|deferred) hardware error",
                    warning("amdgpu-ras-corrected", "a corrected or deferred GPU error", WATCH)),
            rule(
                    "hreshold",
                    AMD + "(?i:(bad pages?|RAS records).*(exceed|reach).*threshold)",
                    critical("amdgpu-bad-pages", "too many bad GPU pages", REPLACE)),
            rule(
                    "Fatal error during GPU init|hw_init|training failed|discovery failed|amdgpu failed|PSP resume failed|PSP create ring failed|test failed|amdgpu: probe of",
                    AMD
                            + "(Fatal error during GPU init|hw_init.* failed|training failed|discovery failed|probe with driver amdgpu failed"
                            + "|PSP (resume|create ring) failed|test failed|probe of \\S+ failed)",
                    critical("gpu-init", "a GPU failed to initialise", RESET)),
            rule(
                    "MES",
                    AMD + "MES(\\(\\d+\\))? (failed|might be in)",
                    critical("amdgpu-mes", "the GPU's scheduler firmware does not answer", RESET)),
            rule("timeout", AMD + "ring \\S+ timeout", critical("amdgpu-timeout", "a GPU ring timed out", RESET)),
            rule(
                    "SMU",
                    AMD + "SMU(:| is) (I'm not done|No response|in hanged state)",
                    critical("amdgpu-smu", "the GPU's power firmware does not answer", RESET)),
            rule(
                    "critical temperature|temp range",
                    AMD,
                    critical("amdgpu-thermal", "a GPU overheated", "check the cooling")),
            rule(
                    "reemption failed|Failed to evict|No more SDMA queue|DQM create queue|HIQ MQD|qcm fence",
                    AMD,
                    fault("amdgpu-queue", "the driver could not manage a GPU queue", RESET)),
            rule(
                    "page fault",
                    AMD + "page fault \\(src_id",
                    fault("amdgpu-page-fault", "a GPU page fault", APPLICATION)),
            rule("GPU fault detected", AMD, fault("amdgpu-page-fault", "a GPU page fault", APPLICATION)),
            rule(
                    "in command stream",
                    "Illegal (register access|instruction|opcode)",
                    fault("amdgpu-illegal-access", "an illegal GPU command", APPLICATION)),
            rule(
                    "getting oversubscribed",
                    "",
                    warning("amdgpu-oversubscribed", "too many GPU queues", "run fewer processes on each GPU")),
            rule("*ERROR*", "amdgpu", warning("amdgpu-error", "an error of the amdgpu driver", WATCH)),
            rule("PCIe Bus Error", "severity=Correct", AER_CORRECTED),
            rule(
                    "PCIe Bus Error",
                    "severity=Uncorrect\\w+ \\(Non-Fatal",
                    fault("pcie-non-fatal", "an uncorrected, non-fatal PCIe error", "check the device and its slot")),
            rule("PCIe Bus Error", "severity=Uncorrect", critical("pcie-fatal", "a fatal PCIe error", RESEAT)),
            rule(
                    "DPC: containment event",
                    "",
                    critical("pcie-fatal", "a PCIe port was shut off after an error", RESEAT)),
            new Rule(
                    List.of("Machine Check", "_STATUS["),
                    Pattern.compile(
                            "Machine Check(?: Exception| Event)?: +\\p{XDigit}+ Bank \\d+: (\\p{XDigit}{16})|MC\\d+_STATUS\\[.*]: 0x(\\p{XDigit}{16})"),
                    found -> machineCheck(requireNonNullElse(found.group(1), found.group(2)))),
            rule(
                    "Machine check events logged",
                    "",
                    warning("mce-logged", "machine checks were logged", "read them with rasdaemon or mcelog")),
            rule(
                    "event severity",
                    "Hardware Error.*severity: (fatal|recoverable)",
                    critical("hardware-error", "the firmware reports an uncorrected error", REPLACE)),
            rule(
                    "event severity",
                    "Hardware Error.*severity: corrected",
                    warning("hardware-corrected", "the firmware reports a corrected error", WATCH)),
            rule("EDAC", "EDAC \\w+: [1-9]\\d* UE ", critical("memory-error", "an uncorrected memory error", REPLACE)),
            rule("EDAC", "EDAC \\w+: [1-9]\\d* CE ", warning("memory-corrected", "a corrected memory error", WATCH)),
            rule("Memory failure: ", "", critical("memory-error", "an uncorrected memory error", REPLACE)),
            rule(
                    "illed process",
                    "Killed process \\d+",
                    fault("oom-kill", "a process was killed for lack of memory", "lower the job's use of memory")),
            rule("invoked oom-killer", "", warning("oom", "memory ran out", "lower the job's use of memory")),
            rule(
                    "BUG|Oops|Kernel panic|general protection fault|hard LOCKUP",
                    "\\bBUG: (unable to handle|kernel NULL|soft lockup|Bad page)|kernel BUG at|\\bOops: |Kernel panic - |general protection fault[,:]|detected hard LOCKUP",
                    critical("kernel-crash", "the kernel crashed or locked up", "reboot the node")),
            rule("WARNING: CPU", "", warning("kernel-warning", "a kernel warning", WATCH)),
            rule(
                    "blocked for more than",
                    "",
                    warning("hung-task", "a task was stuck in the kernel", "check the file systems and drivers")),
            rule("IO_PAGE_FAULT|DMAR: [DMA", "", warning("iommu-fault", "an IOMMU fault", "boot with iommu=pt")),
            rule(
                    "health compromised|atastrophic|CQ error|NETDEV WATCHDOG|Fatal error",
                    "health compromised|(?i:(queue|device|internal) catastrophic|catastrophic error)|CQ error|NETDEV WATCHDOG|mlx5.*Fatal error",
                    critical(
                            "nic-error",
                            "a network adapter failed or stalled",
                            "reset the adapter; check its firmware")),
            rule("Link", "(?<!SATA|NV|PCIe|\\):) Link (is )?(?i:down)\\b", LINK_DOWN),
            rule("Link", "(?<!SATA|NV|PCIe|\\):) Link (is )?(?i:up|active)\\b", LINK_UP));

    /** An expression for awk that lets through every message which a rule could match. */
    static final String FILTER = RULES.stream()
            .flatMap(rule -> rule.phrases().stream())
            .distinct()
            .map(phrase -> phrase.replaceAll("[*\\[]", "[$0]"))
            .collect(joining("|"));

    private static final int UNCORRECTED_BIT = 61;

    private KernelRules() {}

    /** The first rule that matches. Audit records quote other programs' words, and are no messages of a driver. */
    static Optional<KernelEvent> match(String message) {
        for (Rule rule : RULES) {
            for (String phrase : rule.phrases()) {
                if (message.contains(phrase)) {
                    Matcher found = rule.pattern().matcher(message);
                    if (found.find() && !message.contains("audit: ")) {
                        return Optional.of(rule.event().apply(found));
                    }
                }
            }
        }
        return Optional.empty();
    }

    private static Rule rule(String phrases, String pattern, KernelEvent event) {
        return new Rule(Splitter.on('|').splitToList(phrases), Pattern.compile(pattern), found -> event);
    }

    private static KernelEvent machineCheck(String status) {
        return new BigInteger(status, 16).testBit(UNCORRECTED_BIT)
                ? critical("mce", "an uncorrected machine check", REPLACE)
                : warning("mce-corrected", "a corrected machine check", WATCH);
    }
}
