package dev.cvs.inference.internal.plan;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.cvs.log.LogLine;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link HttpCall}.
 *
 * @param status 0 if there was no answer; the body then says why
 */
public record HttpReply(int status, String body, @Nullable LogLine line) {
    public boolean ok() {
        return status == 200;
    }

    public String describe() {
        String text = Ascii.truncate(CharMatcher.whitespace().trimAndCollapseFrom(body, ' '), 300, "...");
        return ((status == 0 ? "no answer" : "HTTP " + status) + (text.isEmpty() ? "" : ": " + text));
    }
}
