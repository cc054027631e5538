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

/** One {@link ScriptRequest} in flight. */
final class PendingRequest implements Invocation {
    // A script announces its process group like this once it is set up. What comes before is a login script's noise.
    private static final byte[] ANNOUNCEMENT = "\0cvs:".getBytes(US_ASCII);
    private static final String ANNOUNCE = "printf '\\0cvs:%s\\n' \"$BASHPID\" || exit; ";

    private static final int MAX_PREAMBLE_LENGTH = 4 << 20;

    final Node node;
    final ScriptRequest request;
    final CompletableFuture<ScriptReply> reply = new CompletableFuture<>();

    private final CompletableFuture<Integer> exit = new CompletableFuture<>();
    private final CappedBuffer preamble = new CappedBuffer(MAX_PREAMBLE_LENGTH);
    private final CappedBuffer stdout;
    private final CappedBuffer stderr;
    private int matched;
    private int group;
    private volatile boolean announced;
    private volatile boolean sent;
    private volatile long sentAt;

    PendingRequest(Node node, ScriptRequest request) {
        this.node = node;
        this.request = request;
        stdout = new CappedBuffer(request.outputLimit());
        stderr = new CappedBuffer(request.outputLimit());
    }

    @Override
    public byte[] input() {
        return NodeScripts.loaderInput(request.setUp() + ANNOUNCE + request.script(), request.stdin())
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
        reply.complete(new ScriptReply(node.name(), state, code, problem, preamble, stdout, stderr, duration, sent));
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
