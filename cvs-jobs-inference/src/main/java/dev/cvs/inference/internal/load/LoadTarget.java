package dev.cvs.inference.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.cvs.Secret;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.core5.http.ContentType;

/**
 * An OpenAI-compatible server, as the runner reaches it.
 *
 * @param base its address, without {@code /v1} or a final slash
 */
public record LoadTarget(String base, Optional<Secret> apiKey) {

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
