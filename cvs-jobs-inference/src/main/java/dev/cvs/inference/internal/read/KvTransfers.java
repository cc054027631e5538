package dev.cvs.inference.internal.read;

import dev.cvs.inference.FailureLimit;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The requests whose KV cache did not get from a prefill to a decode server. SGLang still logs them with 200 OK. */
final class KvTransfers {
    private static final Pattern FAILURE = Pattern.compile(
            "(?:Prefill|Decode) (?:transfer|bootstrap|handshake) failed for request(?:.*?rid='([^']*)')?");

    /** Each rank logs the same request. */
    private final Set<String> requests = new HashSet<>();

    private long served;
    private @Nullable LogLine first;

    void accept(LogLine line) {
        String text = line.text();
        served += text.contains("\"POST /") ? 1 : 0;
        Matcher failure = FAILURE.matcher(text);
        // A client that hangs up ends a transfer too.
        if (text.contains(" failed for request") && failure.find() && !text.contains("Aborted by AbortReq")) {
            requests.add(Optional.ofNullable(failure.group(1)).orElse(Long.toString(line.line())));
            first = first == null ? line : first;
        }
    }

    Optional<Finding> finding(FailureLimit limit) {
        int failed = requests.size();
        return limit.allows(failed, Math.max(failed, served))
                ? Optional.empty()
                : Optional.of(Finding.fail(
                                "kv-transfer",
                                "the KV transfer between prefill and decode failed for " + failed
                                        + (failed == 1 ? " request" : " requests"))
                        .shownBy(first));
    }
}
