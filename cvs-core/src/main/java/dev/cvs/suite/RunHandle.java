package dev.cvs.suite;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.CancelledException;
import dev.cvs.CvsException;
import dev.cvs.result.RunResult;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * A run that goes on in the background. Any thread may use it. Close it before the orchestrator.
 *
 * <pre>{@code
 * try (RunHandle run = runner.withListener(listener).start(suite)) {
 *     RunResult result = run.await();
 * }
 * }</pre>
 */
public final class RunHandle implements AutoCloseable {
    private final CompletableFuture<RunResult> result = new CompletableFuture<>();
    private final Runnable cancellation;
    private final Supplier<RunProgress> progress;
    private final Thread thread;

    private RunHandle(Supplier<RunResult> run, Runnable cancellation, Supplier<RunProgress> progress) {
        this.cancellation = cancellation;
        this.progress = progress;
        thread = new Thread(() -> complete(run), "cvs-run");
        // A JVM that ends without waiting would cut the run short.
        thread.setDaemon(false);
    }

    static RunHandle start(Supplier<RunResult> run, Runnable cancellation, Supplier<RunProgress> progress) {
        RunHandle handle = new RunHandle(run, cancellation, progress);
        handle.thread.start();
        return handle;
    }

    /** How far the run has come, with the results so far. It never waits. */
    public RunProgress snapshot() {
        return progress.get();
    }

    /**
     * Waits until the run has ended and cleaned up. It throws whatever {@link SuiteRunner#run} would have.
     *
     * @throws CancelledException if the waiting thread is interrupted; the run goes on
     */
    public RunResult await() {
        return await(Duration.ofNanos(Long.MAX_VALUE)).orElseThrow();
    }

    /** Like {@link #await()}, but empty if the run is still going on after this long. */
    public Optional<RunResult> await(Duration timeout) {
        checkState(result.isDone() || !onOwnThread(), "a listener cannot wait for its own run");
        try {
            return Optional.of(result.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS));
        } catch (TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            Throwables.throwIfUnchecked(cause);
            throw new CvsException("the run failed: " + cause, cause);
        }
    }

    /** The result, for callbacks. Cancelling a future that is made from it does not cancel the run. */
    public CompletionStage<RunResult> result() {
        return result.minimalCompletionStage();
    }

    /**
     * Asks the run to stop, and returns at once. No listener or job can overrule that. The running job is ended and cleaned
     * up, and the result is {@link RunResult#cancelled}. A run that has a folder can be resumed. Further calls do nothing.
     */
    public void cancel() {
        cancellation.run();
    }

    /** Cancels the run unless it has ended, and waits for its thread to end, even if the caller is interrupted. */
    @Override
    public void close() {
        cancel();
        if (!onOwnThread()) {
            Uninterruptibles.joinUninterruptibly(thread);
        }
    }

    private void complete(Supplier<RunResult> run) {
        try {
            RunResult outcome = run.get();
            forgetInterrupt();
            result.complete(outcome);
        } catch (Throwable e) {
            forgetInterrupt();
            result.completeExceptionally(e);
        }
    }

    /** Callbacks run on this thread next, and must not meet an interrupt that was meant for the run. */
    private static void forgetInterrupt() {
        boolean unused = Thread.interrupted();
    }

    private boolean onOwnThread() {
        return Thread.currentThread().equals(thread);
    }
}
