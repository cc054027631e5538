package dev.cvs.inference.internal.load;

import com.google.common.base.Throwables;
import dev.cvs.Secret;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/**
 * An OpenAI-compatible server, as the runner reaches it.
 *
 * @param base its address, without {@code /v1} or a final slash
 */
public record LoadTarget(String base, Optional<Secret> apiKey) {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

    /** HTTP/1.1, as vLLM's client uses: each stream has a connection of its own, and no upgrade is attempted. */
    public static HttpClient.Builder client() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
    }

    /** The JDK often leaves the reason to a cause, or to the class's name. */
    public static String reason(Throwable failure) {
        List<Throwable> chain = Throwables.getCausalChain(failure);
        if (chain.stream().anyMatch(UnresolvedAddressException.class::isInstance)) {
            return "unknown host";
        }
        if (chain.stream().anyMatch(ConnectException.class::isInstance)) {
            return "could not connect";
        }
        return chain.stream()
                .filter(cause -> !(cause instanceof CompletionException))
                .flatMap(cause -> Stream.ofNullable(cause.getMessage()))
                .findFirst()
                .orElse(Throwables.getRootCause(failure).getClass().getSimpleName());
    }

    /** A POST of JSON if there is a body, and otherwise a GET. */
    public HttpRequest request(String path, Optional<String> body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path));
        apiKey.ifPresent(key -> request.header("Authorization", "Bearer " + key.reveal()));
        body.ifPresent(json ->
                request.header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(json)));
        return request.build();
    }

    /** A server may quote the key when it refuses it. */
    public String masked(String text) {
        return apiKey.map(key -> text.replace(key.reveal(), Secret.MASK)).orElse(text);
    }
}
