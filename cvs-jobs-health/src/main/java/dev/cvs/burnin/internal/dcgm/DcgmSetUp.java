package dev.cvs.burnin.internal.dcgm;

import com.google.common.base.Splitter;
import java.util.regex.Pattern;

/** Tells DCGM's complaints about how a node is set up from those about its hardware. */
final class DcgmSetUp {
    private static final Pattern TEST = Pattern.compile("(?i)(?:Deny|Black)list|(?:NVML|CUDA).* Librar(?:y|ies)"
            + "|Permissions and OS.*|Persistence Mode|Environment(?:al)? Variables|Graphics Processes");

    /** DCGM 4 has one test, {@code software}, for all of the above and for retired pages, remapped rows and the InfoROM. */
    private static final Pattern MESSAGE = Pattern.compile(
            "(?i)could not be accessed directly|number of devices NVML returns|Cannot open library|on the (?:deny|black)list"
                    + "|Cannot get pointer to|graphics contexts open|performance-limiting environment|Persistence mode"
                    + "|does not have permissions|connect to the host engine");

    private DcgmSetUp() {}

    /** A message that is not known counts against the hardware. */
    static boolean explains(String test, String warnings) {
        return TEST.matcher(test).matches()
                || Splitter.on(DcgmResult.BETWEEN_MESSAGES)
                        .splitToStream(warnings)
                        .allMatch(warning -> MESSAGE.matcher(warning).find());
    }
}
