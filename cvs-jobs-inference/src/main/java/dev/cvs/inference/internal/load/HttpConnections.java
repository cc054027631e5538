package dev.cvs.inference.internal.load;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.config.TlsConfig;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.reactor.IOReactorConfig;
import org.apache.hc.core5.util.Timeout;

/**
 * An HTTP client whose threads end with it. It speaks HTTP/1.1, as vLLM's client does, so each stream has a connection of its
 * own, and it repeats and rewrites nothing by itself.
 */
public final class HttpConnections implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration MAX_ENDING = Duration.ofSeconds(2);

    public final CloseableHttpAsyncClient client;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    /** Starts so many threads that read answers. */
    public HttpConnections(int readers) {
        client = HttpAsyncClients.custom()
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
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setContentCompressionEnabled(false)
                        .build())
                // Newer releases offer an upgrade to TLS, which servers refuse. Older ones lack the setting against it.
                .addRequestInterceptorLast((request, body, context) -> {
                    if (request.removeHeaders("Upgrade")) {
                        request.removeHeaders("Connection");
                    }
                })
                .useSystemProperties()
                .setThreadFactory(work -> {
                    Thread thread = new Thread(work, "cvs-http");
                    thread.setDaemon(true);
                    threads.add(thread);
                    return thread;
                })
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement()
                .build();
        client.start();
    }

    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
        threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, MAX_ENDING));
    }
}
