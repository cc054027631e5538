package dev.cvs.inference.internal.read;

import com.google.common.collect.ImmutableMap;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows the log of one server process. A traceback alone means nothing: servers print them for single requests. */
public final class ServerLog {
    /** The exception that follows such a line is the root cause. */
    private static final Pattern DOOMED = Pattern.compile(
            "(EngineCore|WorkerProc) (failed to start|hit an exception|encountered a fatal error)"
                    + "|(Scheduler|TpModelWorkerClient|DetokenizerManager|DataParallelController|TokenizerManager) hit an exception");

    /** The engine is gone, even if the process lingers. */
    private static final Pattern DEAD = Pattern.compile(
            "Engine core initialization failed|Engine process failed to start|EngineDeadError|died unexpectedly"
                    + "|Received sigquit from a child|SIGQUIT received|Memory access fault by GPU|Watchdog timeout \\("
                    + "|watchdog timeout \\(.*soft=False|Some Ray subprocesses exited unexpectedly"
                    + "|Watchdog caught collective|Segmentation fault|Fatal Python error");

    /** How a shell reports a signal, which is all that a saved log has in place of an exit status. */
    private static final Pattern SIGNALLED = Pattern.compile(
            "\\(core dumped\\)|(^|line \\d+: +\\d+ )(Killed|Aborted|Bus error|Illegal instruction)(\\s\\s|\\s*$)");

    /** An engine that is being shut down may complain that its workers are gone. */
    private static final Pattern SHUTDOWN =
            Pattern.compile("Shutting down FastAPI|INFO: +Shutting down|SIGTERM received|KeyboardInterrupt"
                    + "|API server: shutdown triggered");

    /** An exception that comes through such a frame is the engine's refusal of its arguments. */
    private static final Pattern CHECKING_ARGUMENTS = Pattern.compile(
            "File \".*, in (check_server_args|prepare_server_args|resolve_once|create_engine_config)\\s*$");

    private static final Pattern EXCEPTION = Pattern.compile("(^|[\\s.\\]])[A-Z]\\w*(Error|Exception)(: |\\s*$)");
    private static final Pattern HARMLESS = Pattern.compile(
            "(?<![=\\w])(INFO|DEBUG|WARNING|WARN)\\b|(?<!Error: )Warning: |[Ff]ailed to import|Ignore import error|File \"|\\sraise ");
    private static final Pattern VLLM_VERSION =
            Pattern.compile("(?:LLM engine \\(v|vLLM API server version |\\u2588 +version )(\\d[\\w.+]*)");
    private static final Pattern COLLECTIVES_VERSION = Pattern.compile("using (nccl|rccl)==(\\d[\\w.]*)");

    /** A cause, with the line that shows it. */
    public record Clue(Cause cause, @Nullable LogLine line) {}

    private final Map<Cause, LogLine> signs = new EnumMap<>(Cause.class);
    private final Map<String, String> facts = new LinkedHashMap<>();
    private @Nullable LogLine doomed;
    private @Nullable LogLine exception;
    private @Nullable LogLine signal;
    private @Nullable LogLine ready;
    private @Nullable LogLine last;
    private boolean dead;
    private boolean sglang;
    private boolean awaitsEngine;
    private boolean serving;
    private boolean leaving;
    private boolean checkingArguments;

    /** A log that may be any server's. */
    public ServerLog() {}

    /** Without this, a log is known for SGLang's by its first lines, which a saved one may lack. */
    ServerLog(boolean sglang) {
        awaitsEngine = sglang;
    }

    public void accept(LogLine line) {
        String text = line.text();
        if (text.isBlank()) {
            return;
        }
        last = line;
        sglang |= text.contains("server_args=ServerArgs(") || text.contains("server_args={");
        // SGLang's HTTP server is up well before its engine is.
        if (text.contains("fired up and ready to roll")
                || (!sglang && !awaitsEngine && text.contains("Application startup complete"))) {
            ready = line;
            nowServing();
        } else if (!serving && !dead) {
            versions(text);
            checkingArguments |= CHECKING_ARGUMENTS.matcher(text).find();
        }
        leaving |= serving && !failed() && SHUTDOWN.matcher(text).find();
        if (!leaving && !HARMLESS.matcher(text).find()) {
            trouble(line);
        }
    }

    /** What went wrong before this moment was survived. */
    public void nowServing() {
        serving = true;
        if (!failed()) {
            signs.clear();
            signal = null;
            exception = null;
        }
    }

    /** Whether it has said that the engine is gone, and why. */
    public boolean dead() {
        return dead;
    }

    public Map<String, String> facts() {
        return ImmutableMap.copyOf(facts);
    }

    public Optional<LogLine> lastLine() {
        return Optional.ofNullable(last);
    }

    /** The best explanation of its end. A program aborts itself, so what it said before SIGABRT still counts. */
    public Clue explain(boolean signalled, boolean aborted) {
        Optional<Clue> sign = signs.entrySet().stream()
                .map(entry -> new Clue(entry.getKey(), entry.getValue()))
                .findFirst();
        // A server that has said why it gives up may then kill itself.
        if (signalled && !failed()) {
            return sign.filter(clue -> aborted || clue.cause().kind() != Cause.Kind.SETUP)
                    .orElse(new Clue(Cause.KILLED, last));
        }
        if (exception != null && sign.isEmpty()) {
            return new Clue(
                    checkingArguments && !serving && doomed == null ? Cause.BAD_ARGUMENTS : Cause.CRASH, exception);
        }
        return sign.orElse(doomed == null ? new Clue(Cause.EXITED, last) : new Clue(Cause.CRASH, doomed));
    }

    Optional<LogLine> readyLine() {
        return Optional.ofNullable(ready);
    }

    /** Whether it is the log of a server at all. */
    boolean recognized() {
        return ready != null || sglang || failed() || !facts.isEmpty();
    }

    /** For a saved log, which has no exit status. */
    Optional<Finding> failure() {
        Clue clue =
                signal != null && signs.isEmpty() && !failed() ? new Clue(Cause.KILLED, signal) : explain(false, false);
        boolean grave = signal != null || clue.cause() == Cause.GPU_FAULT || clue.cause() == Cause.OUT_OF_MEMORY;
        return failed() || grave || (ready == null && clue.cause() != Cause.EXITED)
                ? Optional.of(clue.cause()
                        .finding(ready == null ? "the server did not start" : "the server failed")
                        .shownBy(clue.line()))
                : Optional.empty();
    }

    private boolean failed() {
        return dead || doomed != null;
    }

    private void trouble(LogLine line) {
        String text = line.text();
        if (!failed() && DOOMED.matcher(text).find()) {
            doomed = line;
            exception = null;
            signs.remove(Cause.PEER_LOST);
        }
        if (signal == null && SIGNALLED.matcher(text).find()) {
            signal = line;
        }
        // A rank that has lost its peer aborts, which is no crash of its own.
        boolean echo = signs.containsKey(Cause.PEER_LOST) && text.contains("Fatal Python error: Aborted");
        Cause.shownBy(text)
                .filter(cause -> !echo)
                .filter(cause -> !(serving && cause.kind() == Cause.Kind.SETUP))
                // Once the root cause is known, the other ranks' complaints are only its echo.
                .filter(cause -> !(dead && cause == Cause.PEER_LOST))
                .ifPresent(cause -> signs.putIfAbsent(cause, line));
        if (!dead && DEAD.matcher(text).find()) {
            dead = true;
            exception = exception == null || (serving && doomed == null) ? line : exception;
        } else if (!dead && EXCEPTION.matcher(text).find()) {
            exception = line;
            dead = doomed != null;
        }
    }

    private void versions(String text) {
        Matcher engine = VLLM_VERSION.matcher(text);
        if (engine.find()) {
            facts.put("vllm", engine.group(1));
        }
        Matcher collectives = COLLECTIVES_VERSION.matcher(text);
        if (collectives.find()) {
            facts.put(collectives.group(1), collectives.group(2));
        }
    }
}
