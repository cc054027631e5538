package dev.cvs.health.internal.shared;

import java.util.regex.Pattern;

/** How dmesg, journalctl, syslog and /dev/kmsg begin the line of a kernel message. */
public final class KernelStamps {
    private static final Pattern STAMP = Pattern.compile("^(?:[\\w.-]+: )?(?:"
            + String.join(
                    "|",
                    "(?:<\\d>)?\\[ *\\d+\\.\\d{6}]",
                    "\\[\\S+ \\S+ +\\d+ [\\d:]+ \\d{4}]",
                    "\\[\\w+ ?\\d+ \\d\\d:\\d\\d]",
                    "\\[ +\\+\\d+\\.\\d{6}]",
                    "\\d+,\\d+,\\d+,[^;]*;",
                    "kern +:",
                    "[\\d-]+T[\\d:]+,\\d{6}")
            + ")|\\bkernel: ");

    private KernelStamps() {}

    /** Whether the line has such a mark, perhaps after the name of its host. */
    public static boolean marks(String line) {
        return STAMP.matcher(line).find();
    }
}
