package dev.cvs.inference;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cvs.jobs.internal.JsonLines;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** An OpenAI-compatible server on the loopback, whose streamed answers a test writes. */
public final class ScriptedServer implements AutoCloseable {
    public static final String TOKEN = "{\"choices\": [{\"text\": \"x\"}]}";

    static {
        // Otherwise each answer's second write waits 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    /** Answers the streaming request with this number, from 0. */
    public interface Script {
        void answer(int number, JsonNode request, HttpExchange exchange) throws Exception;
    }

    public final List<JsonNode> requests = new CopyOnWriteArrayList<>();
    public final Set<String> authorizations = ConcurrentHashMap.newKeySet();
    private final AtomicInteger count = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    public ScriptedServer(Script script) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            JsonNode request =
                    JsonLines.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            authorizations.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
            if (request.path("stream").asBoolean()) {
                requests.add(request);
                try {
                    script.answer(count.getAndIncrement(), request, exchange);
                } catch (Exception e) {
                    // It makes the server drop the connection.
                    throw new IOException(e);
                }
            } else {
                reply(exchange, exchange.getRequestURI().getPath().startsWith("/v1/") ? 200 : 404, FakeEngine.SENSIBLE);
            }
            exchange.close();
        });
        server.start();
    }

    public static void reply(HttpExchange exchange, int status, String body) throws IOException {
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }

    public static void send(HttpExchange exchange, String data) throws IOException {
        if (exchange.getResponseCode() < 0) {
            exchange.sendResponseHeaders(200, 0);
        }
        exchange.getResponseBody().write(("data: " + data + "\n\n").getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }

    public static String usage(int input, int output) {
        return "{\"choices\": [], \"usage\": {\"prompt_tokens\": " + input + ", \"completion_tokens\": " + output
                + "}}";
    }

    /** As many tokens as were asked for. */
    public static void generate(JsonNode request, HttpExchange exchange) throws IOException {
        int tokens = request.path("max_tokens").asInt();
        for (int token = 0; token < tokens; token++) {
            send(exchange, TOKEN);
        }
        send(exchange, usage(8, tokens));
        send(exchange, "[DONE]");
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
