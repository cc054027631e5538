package dev.cvs.inference.internal.load;

import static com.google.common.base.Preconditions.checkState;
import static dev.cvs.inference.ScriptedServer.TOKEN;
import static dev.cvs.inference.ScriptedServer.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ticker;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.Stats;
import com.sun.net.httpserver.HttpExchange;
import dev.cvs.inference.Goodput;
import dev.cvs.inference.OpenAiConfig;
import dev.cvs.inference.ScriptedServer;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoadGeneratorTest {
    private static final OpenAiConfig CONFIG =
            OpenAiConfig.builder().model("m").command("unused").ignoreEos(false).build();
    private static final LoadStatistics PLAIN = new LoadStatistics(List.of(90.0), Optional.empty(), 8);
    private static final Duration AMPLE = Duration.ofMinutes(2);

    /** A clock that the server moves, waiting each time until the client has stamped the chunk. */
    private static final class ScriptedTime extends Ticker {
        private final AtomicLong millis = new AtomicLong();
        private final Semaphore reads = new Semaphore(0);

        @Override
        public long read() {
            long now = TimeUnit.MILLISECONDS.toNanos(millis.get());
            reads.release();
            return now;
        }

        void after(long pause, HttpExchange exchange, String data) throws IOException, InterruptedException {
            millis.addAndGet(pause);
            reads.drainPermits();
            send(exchange, data);
            reads.acquire();
        }
    }

    @Test
    void theStatisticsOfKnownChunksEqualHandCalculation() throws Exception {
        ScriptedTime time = new ScriptedTime();
        // Chunks at 100, 120, 160 ms of 3 tokens; at 50, 150 ms of 5 tokens; at 300 ms of 1 token; and one that fails.
        long[][] gaps = {{100, 20, 40}, {50, 100}, {300}, {90}};
        int[] tokens = {3, 5, 1, 1};
        Goodput goodput = Goodput.builder().ttftMs(300).tpotMs(25).build();
        BenchmarkFigures figures;
        try (ScriptedServer server = new ScriptedServer((number, request, exchange) -> {
                    for (long gap : gaps[number]) {
                        time.after(gap, exchange, number == 1 ? "{\"choices\": [{\"text\": \"\"}]}" : TOKEN);
                    }
                    time.after(
                            25,
                            exchange,
                            number == 3
                                    ? "{\"error\": {\"message\": \"boom\"}}"
                                    : ScriptedServer.usage(10, tokens[number]));
                });
                LoadGenerator generator = generator(server, AMPLE, time)) {
            figures = generator.measure(
                    prompts(), closedLoop(4, 1), new LoadStatistics(List.of(90.0), Optional.of(goodput), 8));
        }

        ImmutableMap.<String, Double>builder()
                .put("completed", 3.0)
                .put("failed", 1.0)
                .put("duration", 0.8)
                .put("request_throughput", 3.75)
                .put("output_throughput", 11.25)
                .put("total_token_throughput", 48.75)
                .put("request_goodput", 2.5)
                .put("mean_ttft_ms", 150.0)
                .put("median_ttft_ms", 100.0)
                .put("p90_ttft_ms", 260.0)
                .put("std_ttft_ms", Math.sqrt(35_000.0 / 3))
                .put("mean_tpot_ms", 27.5)
                .put("std_tpot_ms", 2.5)
                .put("p90_tpot_ms", 29.5)
                .put("mean_itl_ms", 160.0 / 3)
                .put("median_itl_ms", 40.0)
                .put("p90_itl_ms", 88.0)
                .put("mean_e2el_ms", 610.0 / 3)
                .put("p90_e2el_ms", 272.0)
                .buildOrThrow()
                .forEach((name, value) -> assertThat(figures.get(name)).as(name).hasValueCloseTo(value, within(1e-9)));
    }

    @Test
    void concurrencyIsReachedAndNeverExceeded() throws Exception {
        CountDownLatch full = new CountDownLatch(40);
        AtomicInteger open = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        try (ScriptedServer server = new ScriptedServer((number, request, exchange) -> {
            most.accumulateAndGet(open.incrementAndGet(), Math::max);
            full.countDown();
            full.await();
            ScriptedServer.generate(request, exchange);
            open.decrementAndGet();
        })) {
            assertThat(measure(server, AMPLE, closedLoop(120, 40)).get("completed"))
                    .hasValue(120);
            assertThat(most).hasValue(40);
        }
    }

    @Test
    void arrivalsDoNotWaitForAnswers() throws Exception {
        CountDownLatch all = new CountDownLatch(20);
        try (ScriptedServer server = new ScriptedServer((number, request, exchange) -> {
            all.countDown();
            all.await();
            ScriptedServer.generate(request, exchange);
        })) {
            BenchmarkFigures figures =
                    measure(server, AMPLE, new ArrivalPattern(20, OptionalInt.empty(), OptionalDouble.of(50)));

            assertThat(figures.get("completed")).hasValue(20);
            assertThat(figures.get("duration").orElseThrow()).isGreaterThan(0.15);
        }
    }

    @Test
    void gapsBetweenArrivalsAreExponential() {
        Prompts prompts = prompts();
        Stats gaps =
                Stats.of(DoubleStream.generate(() -> prompts.secondsToNext(4)).limit(50_000));

        assertThat(gaps.mean()).isCloseTo(0.25, within(0.005));
        assertThat(gaps.populationStandardDeviation()).isCloseTo(0.25, within(0.005));
    }

    @Test
    void promptsFollowFromTheSeedAndLengthsFromTheRange() {
        OpenAiConfig ids = OpenAiConfig.builder()
                .model("m")
                .command("unused")
                .vocabSize(100)
                .rangeRatio(0.5)
                .build();
        Prompts varied = new Prompts(ids, 4, 10, 1);
        List<JsonNode> bodies =
                Stream.generate(varied::next).limit(300).map(JsonLines::parse).toList();

        assertThat(prompts().next()).isEqualTo(prompts().next()).isNotEqualTo(new Prompts(CONFIG, 8, 2, 2).next());
        assertThat(bodies.stream().map(body -> body.path("prompt").size()).distinct())
                .containsExactlyInAnyOrder(2, 3, 4, 5, 6);
        assertThat(bodies.stream()
                        .mapToInt(body -> body.path("max_tokens").asInt())
                        .summaryStatistics())
                .satisfies(lengths ->
                        assertThat(List.of(lengths.getMin(), lengths.getMax())).containsExactly(5, 15));
    }

    @Test
    void aStreamThatBreaksOffOrStallsIsAFailedRequest() throws Exception {
        try (ScriptedServer server = new ScriptedServer((number, request, exchange) -> {
            send(exchange, TOKEN);
            if (number > 0) {
                new CountDownLatch(1).await();
            }
            throw new IOException("dropped");
        })) {
            assertThat(measure(server, AMPLE, closedLoop(1, 1)).get("failed")).hasValue(1);
            assertThat(measure(server, Duration.ofMillis(100), closedLoop(2, 1)).get("failed"))
                    .hasValue(2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 1000})
    void eventsReadTheSameHoweverTheBytesAreDivided(int size) {
        byte[] bytes = (": ping\r\n\r\ndata:" + TOKEN
                        + "\r\n\r\nevent: x\ndata: {\"choices\": [{\"text\": \"é\"}], \"usage\": null}\n\ndata: "
                        + ScriptedServer.usage(4, 9) + "\n\ndata: [DONE]")
                .getBytes(UTF_8);
        EventStream events = new EventStream();
        for (int at = 0; at < bytes.length; at += size) {
            events.accept(ByteBuffer.wrap(bytes, at, Math.min(size, bytes.length - at)), 5);
        }

        RequestResult answer = events.finish(200, 6);

        assertThat(answer.chunks().asList()).containsExactly(5L, 5L);
        assertThat(answer.outputTokens()).isEqualTo(9);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            data: [DONE]                    | the answer streamed no token
            data: {"choices": [{"delta": {"a": [1]}, "finish_reason": "abort"}]} | the answer ended with finish_reason abort
            data: {"choices": [{"finish_reason": "error", "text": "x"}]}         | the answer ended with finish_reason error
            {"choices": [{"text": "x"}]}    | the answer streamed no token {"choices": [{"text": "x"}]}
            data: {"choices": [{"text": "x" | a chunk is not JSON: {"choices": [{"text": "x"
            """)
    void anAnswerWithoutASoundTokenFails(String body, String error) {
        EventStream events = new EventStream();
        events.accept(ByteBuffer.wrap(body.getBytes(UTF_8)), 1);

        assertThat(events.finish(200, 2).error()).hasValue(error);
    }

    @ParameterizedTest
    @CsvSource({"20, 2, 10, false", "95, 2, 10, true", "20, 40, 10, true", "20, 40, 200, false"})
    void aBusyOrLateClientIsPointedOut(double busy, double lag, double itl, boolean warned) {
        BenchmarkFigures figures = new BenchmarkFigures();
        figures.put(InferenceMetrics.CLIENT_BUSY, busy);
        figures.put(InferenceMetrics.CLIENT_LAG, lag);
        figures.put(InferenceMetrics.latency("mean", "itl"), itl);

        assertThat(ClientLagMonitor.bottleneck(figures).isPresent()).isEqualTo(warned);
    }

    @Test
    void aRareLongPauseCountsForAsLongAsItLasted() {
        ClientLagMonitor lagMonitor = new ClientLagMonitor();
        BenchmarkFigures figures = new BenchmarkFigures();
        IntStream.range(0, 200).forEach(tick -> lagMonitor.notePause(0));
        lagMonitor.notePause(TimeUnit.MILLISECONDS.toNanos(90));

        lagMonitor.report(figures, TimeUnit.SECONDS.toNanos(2));

        assertThat(figures.findings()).extracting(Finding::code).containsExactly("client-bound");
    }

    @Test
    void noThreadOutlivesTheGenerator() throws Exception {
        try (ScriptedServer server =
                new ScriptedServer((number, request, exchange) -> ScriptedServer.generate(request, exchange))) {
            ThreadGroup group = new ThreadGroup("load");
            FutureTask<List<String>> left = new FutureTask<>(() -> {
                assertThat(measure(server, AMPLE, closedLoop(4, 2)).get("completed"))
                        .hasValue(4);
                Thread[] threads = new Thread[100];
                return Arrays.stream(threads, 0, group.enumerate(threads))
                        .map(Thread::getName)
                        .toList();
            });
            new Thread(group, left, "caller").start();

            // The JDK completes futures on threads of its own.
            assertThat(left.get()).contains("caller").noneMatch(name -> name.matches("cvs-.*"));
        }
    }

    private static BenchmarkFigures measure(ScriptedServer server, Duration timeout, ArrivalPattern arrivals)
            throws InterruptedException {
        try (LoadGenerator generator = generator(server, timeout, Ticker.systemTicker())) {
            return generator.measure(prompts(), arrivals, PLAIN);
        }
    }

    private static LoadGenerator generator(ScriptedServer server, Duration timeout, Ticker ticker) {
        return new LoadGenerator(new LoadTarget(server.url(), Optional.empty()), timeout, new AtomicInteger(), ticker);
    }

    private static ArrivalPattern closedLoop(int requests, int concurrency) {
        return new ArrivalPattern(requests, OptionalInt.of(concurrency), OptionalDouble.empty());
    }

    private static Prompts prompts() {
        return new Prompts(CONFIG, 8, 2, 1);
    }

    @Test
    void aRequestIsSentUntilItGetsANewConnection() throws Exception {
        Set<Integer> used = ConcurrentHashMap.newKeySet();
        // Like llama-server, it serves one stream on a connection, and does not say so.
        try (ScriptedServer server = new ScriptedServer((number, request, exchange) -> {
            checkState(used.add(exchange.getRemoteAddress().getPort()));
            ScriptedServer.generate(request, exchange);
        })) {
            assertThat(measure(server, AMPLE, closedLoop(200, 16)).get("completed"))
                    .hasValue(200);
        }
    }
}
