package dev.cvs.slurm.internal;

import dev.cvs.backend.Invocation;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line from an agent; see {@code agent.sh}.
 *
 * @param request the request that it answers; 0 for a sign of life
 */
record AgentMessage(long request, String node, String kind, String data) {
    private static final Pattern HEAD = Pattern.compile("(\\d{1,18}) (\\S+) (out|err|out-byte|err-byte|exit|beat):");

    /** The frame, or nothing if the line is srun's own or a prolog's. */
    static Optional<AgentMessage> read(String line) {
        Matcher head = HEAD.matcher(line);
        return head.lookingAt()
                ? Optional.of(new AgentMessage(
                        Long.parseLong(head.group(1)), head.group(2), head.group(3), line.substring(head.end())))
                : Optional.empty();
    }

    /** Hands its content to the invocation. A damaged frame fails that, so that no output is lost unnoticed. */
    void deliverTo(Invocation invocation) {
        try {
            if (kind.equals("exit")) {
                invocation.exit().complete(Integer.parseInt(data));
                return;
            }
            byte[] bytes = kind.endsWith("-byte")
                    ? new byte[] {(byte) Integer.parseInt(data)}
                    : Base64.getDecoder().decode(data);
            if (kind.startsWith("out")) {
                invocation.stdout(bytes, 0, bytes.length);
            } else {
                invocation.stderr(bytes, 0, bytes.length);
            }
        } catch (IllegalArgumentException e) {
            invocation.exit().completeExceptionally(new IOException("srun delivered a damaged answer", e));
        }
    }
}
