package dev.cvs.inference.internal.load;

import com.google.common.primitives.ImmutableLongArray;
import dev.cvs.inference.internal.read.AnswerAudit;
import dev.cvs.inference.internal.read.AnswerText;
import dev.cvs.inference.internal.read.RequestGate;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * What became of one request.
 *
 * @param chunks the nanoseconds from its start to each token chunk
 * @param text the start of what it said
 * @param error why it failed
 * @param usage the server's own counts, if it gave them
 */
record RequestResult(ImmutableLongArray chunks, String text, Optional<String> error, Optional<Usage> usage) {
    record Usage(long inputTokens, long outputTokens, long cachedTokens) {}

    static RequestResult failed(String error) {
        return new RequestResult(ImmutableLongArray.of(), "", Optional.of(error), Optional.empty());
    }

    /** This answer, or a failure if it lacks the tokens that the server had to generate, or their text. */
    RequestResult heldTo(int tokens) {
        if (error.isPresent()) {
            return this;
        }
        if (outputTokens() < tokens * RequestGate.MIN_OUTPUT_SHARE) {
            return failed("the answer ended before max_tokens, despite ignore_eos");
        }
        return text.isEmpty() && tokens >= AnswerText.MIN_TOKENS ? failed("the answer held no text") : this;
    }

    AnswerAudit.Entry entry() {
        return new AnswerAudit.Entry(text, outputTokens(), Math.max(Double.MIN_VALUE, ttftMs()));
    }

    double ttftMs() {
        return chunks.get(0) / 1e6;
    }

    double e2elMs() {
        return chunks.get(chunks.length() - 1) / 1e6;
    }

    DoubleStream itlsMs() {
        return IntStream.range(1, chunks.length())
                .mapToDouble(index -> (chunks.get(index) - chunks.get(index - 1)) / 1e6);
    }

    /** With no tokenizer to count them by, a chunk is taken for a token. */
    long outputTokens() {
        return usage.map(Usage::outputTokens).orElse((long) chunks.length());
    }

    /** Undefined for a single token. */
    OptionalDouble tpotMs() {
        return outputTokens() > 1
                ? OptionalDouble.of((e2elMs() - ttftMs()) / (outputTokens() - 1))
                : OptionalDouble.empty();
    }
}
