package dev.cvs.inference.internal.read;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureSignatures;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.Collections;
import java.util.Comparator;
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
                    + "|Received sigquit from a child|SIGQUIT received|Watchdog timeout \\(|watchdog timeout \\(.*soft=False"
                    + "|Some Ray subprocesses exited unexpectedly|Fatal Python error");

    /** No engine outlives these, nor a fault of the hardware. */
    private static final ImmutableSet<FailureCause> FATAL =
            ImmutableSet.of(FailureCause.GPU_ERROR, FailureCause.SEGFAULT, FailureCause.COLLECTIVE_TIMEOUT);

    /** An engine may outlive these, but a saved log does not show that it did. */
    private static final ImmutableSet<FailureCause> GRAVE =
            ImmutableSet.of(FailureCause.OUT_OF_MEMORY, FailureCause.COLLECTIVE_ERROR);

    private static final ImmutableSet<FailureCause> HOW_IT_ENDED =
            ImmutableSet.of(FailureCause.KILLED, FailureCause.TERMINATED, FailureCause.EXCEPTION);

    private static final ImmutableMap<FailureCause, String> KEYS_TO_CHECK = ImmutableMap.of(
            FailureCause.KV_CACHE, "tensor_parallel and max_model_len",
            FailureCause.BAD_ARGUMENTS, "the sizes, max_model_len and server_args, or command",
            FailureCause.NO_GPU, "container.gpus",
            FailureCause.GATED_MODEL, "model and hf_token",
            FailureCause.MODEL_NOT_LOADED, "model and hf_token");

    /** An engine's logger puts its own prefix before each line of a traceback. */
    private static final Pattern EXCEPTION = Pattern.compile("(^|[\\s.\\]])[A-Z]\\w*(Error|Exception)(: |\\s*$)");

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

    private static final Pattern HARMLESS = Pattern.compile(
            "(?<![=\\w])(INFO|DEBUG|WARNING|WARN)\\b|(?<!Error: )Warning: |[Ff]ailed to import|Ignore import error|File \"|\\sraise ");
    private static final Pattern VLLM_VERSION =
            Pattern.compile("(?:LLM engine \\(v|vLLM API server version |\\u2588 +version )(\\d[\\w.+]*)");
    private static final Pattern COLLECTIVES_VERSION = Pattern.compile("using (nccl|rccl)==(\\d[\\w.]*)");

    /** Why a server ended, with the line that shows it. */
    public record Ending(FailureCause cause, @Nullable LogLine line) {
        /** The event is what became of the server, such as {@code the server exited with 1}. */
        public Finding finding(String event) {
            String advice = KEYS_TO_CHECK.containsKey(cause) ? "; check " + KEYS_TO_CHECK.get(cause) : "";
            String why = switch (cause) {
                case EXIT -> "it gave no reason";
                case KILLED -> "it was killed";
                case EXCEPTION -> "it crashed";
                default -> cause.words;
            };
            return Finding.of(cause.isSetUp() ? Verdict.ERROR : Verdict.FAIL, cause.code, event + ": " + why + advice)
                    .shownBy(line);
        }
    }

    private final Map<FailureCause, LogLine> signs = new EnumMap<>(FailureCause.class);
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
        } else if (ready == null && !dead) {
            // A probe can find the server up before its first lines have been read.
            versions(text);
            checkingArguments |= !serving && CHECKING_ARGUMENTS.matcher(text).find();
        }
        leaving |= serving && !failed() && SHUTDOWN.matcher(text).find();
        Optional<FailureCause> cause = FailureSignatures.causeOf(text);
        if (cause.filter(FailureCause::isHardware).isPresent()
                || (!leaving && !HARMLESS.matcher(text).find())) {
            trouble(line, cause);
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
    public Ending explain(boolean signalled, boolean aborted) {
        Optional<Ending> sign = signs.entrySet().stream()
                .map(entry -> new Ending(entry.getKey(), entry.getValue()))
                .min(Comparator.comparing(ending -> ending.cause().isEcho()));
        // A server that has said why it gives up may then kill itself.
        if (signalled && !failed()) {
            return sign.filter(ending -> aborted || !ending.cause().isSetUp())
                    .orElse(new Ending(FailureCause.KILLED, last));
        }
        if (exception != null && sign.isEmpty()) {
            return new Ending(
                    checkingArguments && !serving && doomed == null
                            ? FailureCause.BAD_ARGUMENTS
                            : FailureCause.EXCEPTION,
                    exception);
        }
        return sign.orElse(
                doomed == null ? new Ending(FailureCause.EXIT, last) : new Ending(FailureCause.EXCEPTION, doomed));
    }

    Optional<LogLine> readyLine() {
        return Optional.ofNullable(ready);
    }

    /** Whether it is the log of a server at all. */
    boolean recognized() {
        return ready != null || sglang || failed() || !facts.isEmpty() || !Collections.disjoint(signs.keySet(), GRAVE);
    }

    /** For a saved log, which has no exit status. */
    Optional<Finding> failure() {
        Ending ending = signal != null && signs.isEmpty() && !failed()
                ? new Ending(FailureCause.KILLED, signal)
                : explain(false, false);
        boolean grave = signal != null || GRAVE.contains(ending.cause());
        return failed() || grave || (ready == null && ending.cause() != FailureCause.EXIT)
                ? Optional.of(ending.finding(ready == null ? "the server did not start" : "the server failed"))
                : Optional.empty();
    }

    private boolean failed() {
        return dead || doomed != null;
    }

    private void trouble(LogLine line, Optional<FailureCause> shown) {
        String text = line.text();
        if (!failed() && DOOMED.matcher(text).find()) {
            doomed = line;
            exception = null;
            signs.keySet().removeIf(FailureCause::isEcho);
        }
        if (signal == null && SIGNALLED.matcher(text).find()) {
            signal = line;
        }
        // How a process ended is not why.
        shown.filter(cause -> cause.isOwn()
                        ? !HOW_IT_ENDED.contains(cause)
                        : cause.isEcho() && cause != FailureCause.CANCELLED)
                .filter(cause -> !(serving && cause.isSetUp()))
                // Once the root cause is known, the other ranks' complaints are only its echo.
                .filter(cause -> !(dead && cause.isEcho()))
                .ifPresent(cause -> signs.putIfAbsent(cause, line));
        if (!dead
                && (shown.filter(cause -> cause.isHardware() || FATAL.contains(cause))
                                .isPresent()
                        || DEAD.matcher(text).find())) {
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
