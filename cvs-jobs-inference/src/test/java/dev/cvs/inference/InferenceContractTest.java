package dev.cvs.inference;

import dev.cvs.RunClock;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.testkit.JobContract;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class InferenceContractTest {
    private static final Load LOAD = Load.builder()
            .inputLen(8)
            .outputLen(4)
            .addConcurrency(2)
            .numPrompts(2)
            .build();

    @Nested
    class Vllm extends JobContract<VllmConfig> {
        Vllm() {
            super(new VllmJobFactory());
        }

        @Override
        protected VllmConfig config() {
            return VllmConfig.builder().model("org/model").addSweep(LOAD).build();
        }

        @Override
        protected FakeOrchestrator healthyCluster() {
            return FakeEngine.on("n[1-2]");
        }
    }

    @Nested
    class Sglang extends JobContract<SglangConfig> {
        Sglang() {
            super(new SglangJobFactory());
        }

        @Override
        protected SglangConfig config() {
            return SglangConfig.builder().model("org/model").addSweep(LOAD).build();
        }

        @Override
        protected FakeOrchestrator healthyCluster() {
            return FakeEngine.on("n[1-2]");
        }
    }

    /** The load is real, and goes to a server of the test's. That answers only if its fake process was started. */
    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class OpenAi extends JobContract<OpenAiConfig> {
        private final Set<String> serving = ConcurrentHashMap.newKeySet();
        private final ScriptedServer server = new ScriptedServer((number, request, exchange) -> {
            if (serving.isEmpty()) {
                ScriptedServer.reply(exchange, 503, "not started");
            } else {
                ScriptedServer.generate(request, exchange);
            }
        });

        OpenAi() throws IOException {
            super(new OpenAiJobFactory());
        }

        @AfterEach
        void stopServer() {
            server.close();
        }

        @Override
        protected OpenAiConfig config() {
            return OpenAiConfig.builder()
                    .model("m")
                    .command("./serve")
                    .warmupRequests(0)
                    .port(URI.create(server.url()).getPort())
                    .addSweep(LOAD)
                    .build();
        }

        @Override
        protected FakeOrchestrator healthyCluster() {
            serving.clear();
            return FakeOrchestrator.of("n[1-2]")
                    .reply("", FakeReply.ok())
                    .reply(command -> command.script().contains("./serve"), command -> {
                        serving.add(command.node());
                        return FakeReply.ok().hang();
                    });
        }

        @Override
        protected RunClock clock(FakeOrchestrator cluster) {
            return new RunClock() {
                @Override
                public Instant now() {
                    return cluster.clock().now();
                }

                @Override
                public void sleep(Duration pause) throws InterruptedException {
                    Duration real = serving.isEmpty() ? Duration.ZERO : Duration.ofMillis(2);
                    RunClock.system().sleep(real);
                    cluster.clock().sleep(real.isZero() ? pause : real);
                }
            };
        }
    }
}
