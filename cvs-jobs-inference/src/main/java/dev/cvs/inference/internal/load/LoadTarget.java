package dev.cvs.inference.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.cvs.Secret;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.config.TlsConfig;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.reactor.IOReactorConfig;
import org.apache.hc.core5.util.Timeout;

/**
 * An OpenAI-compatible server, as the runner reaches it.
 *
 * @param base its address, without {@code /v1} or a final slash
 */
public record LoadTarget(String base, Optional<Secret> apiKey) {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

    /**
     * Starts a client with so many reading threads. It speaks HTTP/1.1, as vLLM's client does, so each stream has a connection
     * of its own, and it repeats and rewrites nothing by itself.
     */
    public static CloseableHttpAsyncClient client(int readers) {
        CloseableHttpAsyncClient client = HttpAsyncClients.custom()
                .setConnectionManager(PoolingAsyncClientConnectionManagerBuilder.create()
                        .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
                        .setMaxConnPerRoute(Integer.MAX_VALUE)
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(Timeout.of(CONNECT_TIMEOUT))
                                .build())
                        .setDefaultTlsConfig(TlsConfig.custom()
                                .setVersionPolicy(HttpVersionPolicy.FORCE_HTTP_1)
                                .build())
                        .useSystemProperties()
                        .build())
                .setIOReactorConfig(
                        IOReactorConfig.custom().setIoThreadCount(readers).build())
                .setDefaultRequestConfig(
                        RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
                .useSystemProperties()
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement()
                .disableContentCompression()
                .build();
        client.start();
        return client;
    }

    /** The reason is often left to a cause, or to the class's name. */
    public static String reason(Throwable failure) {
        List<Throwable> chain = Throwables.getCausalChain(failure);
        if (chain.stream().anyMatch(UnknownHostException.class::isInstance)) {
            return "unknown host";
        }
        if (chain.stream().anyMatch(ConnectException.class::isInstance)) {
            return "could not connect";
        }
        return chain.stream()
                .filter(cause -> !(cause instanceof ExecutionException))
                .flatMap(cause -> Stream.ofNullable(cause.getMessage()))
                .findFirst()
                .orElse(Throwables.getRootCause(failure).getClass().getSimpleName());
    }

    /** A POST of JSON if there is a body, and otherwise a GET. */
    public SimpleHttpRequest request(String path, Optional<String> body) {
        SimpleRequestBuilder request =
                SimpleRequestBuilder.create(body.isPresent() ? "POST" : "GET").setUri(base + path);
        apiKey.ifPresent(key -> request.setHeader("Authorization", "Bearer " + key.reveal()));
        body.ifPresent(json -> request.setBody(json.getBytes(UTF_8), ContentType.create("application/json")));
        return request.build();
    }

    /** A server may quote the key when it refuses it. */
    public String masked(String text) {
        return apiKey.map(key -> text.replace(key.reveal(), Secret.MASK)).orElse(text);
    }
}
