package dev.cvs.inference.internal.load;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.internal.shared.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;

/**
 * Sends streaming requests to one server. The calling thread sends and keeps time. Answers are parsed on the HTTP client's
 * own threads, so that no queue stands between a chunk's arrival and its time stamp.
 */
public final class LoadGenerator implements AutoCloseable {
    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(20);

    private final LoadTarget target;
    private final Duration requestTimeout;
    private final AtomicInteger finished;
    private final Ticker ticker;
    /** Its threads may take half of the machine's processors. */
    private final HttpConnections connections =
            new HttpConnections(Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

    /** It counts each measured request that ends, well or badly. The ticker times requests, and nothing else. */
    public LoadGenerator(LoadTarget target, Duration requestTimeout, AtomicInteger finished, Ticker ticker) {
        this.ticker = ticker;
        this.target = target;
        this.requestTimeout = requestTimeout;
        this.finished = finished;
    }

    /** Sends requests that are not measured. They open connections, and warm the server and this JVM. */
    public void warmUp(Prompts prompts, int requests, OptionalInt concurrency) throws InterruptedException {
        new Run(new AtomicInteger()).send(prompts, new ArrivalPattern(requests, concurrency, OptionalDouble.empty()));
    }

    /** Blocks until all requests have ended. An interrupt abandons them. */
    public BenchmarkFigures measure(Prompts prompts, ArrivalPattern arrivals, LoadStatistics statistics)
            throws InterruptedException {
        Run run = new Run(finished);
        long nanos = run.send(prompts, arrivals);
        BenchmarkFigures figures = statistics.of(List.copyOf(run.answers), nanos / 1e9);
        run.lagMonitor.report(figures, nanos);
        return figures;
    }

    @Override
    public void close() {
        connections.close();
    }

    private final class Run {
        private final ClientLagMonitor lagMonitor = new ClientLagMonitor();
        private final Queue<RequestResult> answers = new ConcurrentLinkedQueue<>();
        private final Set<StreamingRequest> open = ConcurrentHashMap.newKeySet();
        private final AtomicInteger counter;
        private long swept = System.nanoTime();

        Run(AtomicInteger counter) {
            this.counter = counter;
        }

        /** Returns the nanoseconds from the first request to the end of the last. */
        long send(Prompts prompts, ArrivalPattern arrivals) throws InterruptedException {
            int room = arrivals.concurrency().orElse(arrivals.requests());
            Semaphore slots = new Semaphore(room);
            long started = 0;
            long firstTick = 0;
            double due = 0;
            Thread timer = lagMonitor.startTimer();
            try {
                for (int index = 0; index < arrivals.requests(); index++) {
                    SimpleHttpRequest request = target.request(prompts.path(), Optional.of(prompts.next()));
                    if (index == 0) {
                        started = System.nanoTime();
                        firstTick = ticker.read();
                    } else if (arrivals.rate().isPresent()) {
                        due += prompts.secondsToNext(arrivals.rate().getAsDouble());
                        waitUntil(
                                started + (long) (due * 1e9),
                                arrivals.concurrency().isEmpty());
                    }
                    acquire(slots, 1);
                    begin(request, prompts.owedTokens(), slots);
                }
                acquire(slots, room);
                return ticker.read() - firstTick;
            } finally {
                timer.interrupt();
                Uninterruptibles.joinUninterruptibly(timer);
                open.forEach(exchange -> exchange.abandon("cancelled"));
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The slots tell when every callback has run.
        private void begin(SimpleHttpRequest request, int owedTokens, Semaphore slots) {
            StreamingRequest exchange = new StreamingRequest(lagMonitor, ticker);
            open.add(exchange);
            exchange.send(connections.client, request).thenAccept(answer -> {
                answers.add(answer.error()
                        .map(target::masked)
                        .map(RequestResult::failed)
                        .orElse(answer)
                        .heldTo(owedTokens));
                open.remove(exchange);
                counter.incrementAndGet();
                slots.release();
            });
        }

        /** With a limit on concurrency, an arrival that is overdue waited for the server and not for us. */
        private void waitUntil(long due, boolean unlimited) throws InterruptedException {
            boolean early = due - System.nanoTime() > 0;
            for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
                LockSupport.parkNanos(Math.min(left, TICK));
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                sweep();
            }
            if (early || unlimited) {
                lagMonitor.noteLag(System.nanoTime() - due);
            }
        }

        private void acquire(Semaphore slots, int count) throws InterruptedException {
            while (!slots.tryAcquire(count, TICK, TimeUnit.NANOSECONDS)) {
                sweep();
            }
            sweep();
        }

        /** The client's own timeout covers only a silence. */
        private void sweep() {
            if (System.nanoTime() - swept >= 5 * TICK) {
                swept = System.nanoTime();
                open.stream()
                        .filter(exchange -> exchange.ageNanos() > requestTimeout.toNanos())
                        .forEach(exchange -> exchange.abandon(
                                "not finished after " + Durations.format(requestTimeout) + " (request_timeout)"));
            }
        }
    }
}
