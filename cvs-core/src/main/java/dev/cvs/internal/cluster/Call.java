package dev.cvs.internal.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.backend.Invocation;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** One {@link Request} in flight. */
final class Call implements Invocation {
    // A script announces its process group like this once it is set up. What comes before is a login script's noise.
    private static final byte[] ANNOUNCEMENT = "\0cvs:".getBytes(US_ASCII);
    private static final String ANNOUNCE = "printf '\\0cvs:%s\\n' \"$BASHPID\" || exit; ";

    private static final int LONGEST_PREAMBLE = 4 << 20;

    final Node node;
    final Request request;
    final CompletableFuture<Reply> reply = new CompletableFuture<>();

    private final CompletableFuture<Integer> exit = new CompletableFuture<>();
    private final Capture preamble = new Capture(LONGEST_PREAMBLE);
    private final Capture stdout;
    private final Capture stderr;
    private int matched;
    private int group;
    private volatile boolean announced;
    private volatile boolean sent;
    private volatile long sentAt;

    Call(Node node, Request request) {
        this.node = node;
        this.request = request;
        stdout = new Capture(request.outputLimit());
        stderr = new Capture(request.outputLimit());
    }

    @Override
    public byte[] input() {
        return Scripts.loaderInput(request.setUp() + ANNOUNCE + request.script(), request.stdin())
                .getBytes(UTF_8);
    }

    @Override
    public boolean probe() {
        return request.probe();
    }

    @Override
    public void stdout(byte[] bytes, int offset, int length) {
        int position = offset;
        while (!announced && position < offset + length) {
            readAnnouncement(bytes[position++]);
        }
        preamble.write(bytes, offset, position - offset);
        stdout.write(bytes, position, offset + length - position);
    }

    @Override
    public void stderr(byte[] bytes, int offset, int length) {
        stderr.write(bytes, offset, length);
    }

    @Override
    public CompletableFuture<Integer> exit() {
        return exit;
    }

    /** Notes that the script is about to leave, unless the call was given up first. */
    boolean depart() {
        sentAt = System.nanoTime();
        sent = true;
        return !exit.isDone();
    }

    boolean sent() {
        return sent;
    }

    /** The script's process group, once it is running. */
    OptionalInt group() {
        return announced ? OptionalInt.of(group) : OptionalInt.empty();
    }

    void exited(int code) {
        if (announced) {
            finish(State.EXITED, OptionalInt.of(code), Optional.empty());
        } else {
            end(State.BROKEN, whyNotStarted(code));
        }
    }

    private String whyNotStarted(int code) {
        String said = String.join("; ", stderr.text().strip().lines().limit(5).toList());
        // Another shell takes the first line of the input, its length, for a command.
        String length = new String(input(), UTF_8).lines().findFirst().orElseThrow();
        if (Pattern.compile("\\b" + length + "\\b.*(?i:not found)|Unknown command.*\\b" + length + "\\b")
                .matcher(said)
                .find()) {
            return "the login shell starts another shell even for a command; have its start-up file do that only when interactive";
        }
        return said.isEmpty() ? "the login shell exited with " + code + " instead of running bash" : said;
    }

    void end(State state, String problem) {
        finish(state, OptionalInt.empty(), Optional.of(problem));
    }

    private void finish(State state, OptionalInt code, Optional<String> problem) {
        Duration duration = sent ? Duration.ofNanos(System.nanoTime() - sentAt) : Duration.ZERO;
        reply.complete(new Reply(node.name(), state, code, problem, preamble, stdout, stderr, duration, sent));
    }

    private void readAnnouncement(byte next) {
        if (matched < ANNOUNCEMENT.length) {
            matched = next == ANNOUNCEMENT[matched] ? matched + 1 : next == ANNOUNCEMENT[0] ? 1 : 0;
        } else if (next == '\n') {
            announced = true;
        } else {
            group = group * 10 + (next - '0');
        }
    }
}
