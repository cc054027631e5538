package dev.cvs.inference.internal.load;

import com.google.common.base.Ticker;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** One request under way. It stamps each piece of the answer as it arrives, on the thread that read it. */
final class StreamingRequest implements HttpResponse.BodySubscriber<RequestResult> {
    private final CompletableFuture<RequestResult> answer = new CompletableFuture<>();
    private final EventStream events = new EventStream();
    private final ClientLagMonitor lagMonitor;
    private final Ticker ticker;
    private final long started;
    private final long born = System.nanoTime();
    private volatile int status;
    private volatile @Nullable CompletableFuture<?> sending;
    private volatile Flow.@Nullable Subscription reading;

    /** Its time starts now. */
    StreamingRequest(ClientLagMonitor lagMonitor, Ticker ticker) {
        this.lagMonitor = lagMonitor;
        this.ticker = ticker;
        started = ticker.read();
    }

    /** The result is never exceptional. */
    CompletableFuture<RequestResult> send(HttpClient client, HttpRequest request) {
        attempt(client, request, true);
        return answer;
    }

    long ageNanos() {
        return System.nanoTime() - born;
    }

    /** Fails it and closes its connection, so that the server stops working on it. */
    void abandon(String why) {
        if (answer.complete(RequestResult.failed(why))) {
            Optional.ofNullable(reading).ifPresent(Flow.Subscription::cancel);
            Optional.ofNullable(sending).ifPresent(future -> future.cancel(true));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback ends in the answer, which is what is awaited.
    private void attempt(HttpClient client, HttpRequest request, boolean first) {
        CompletableFuture<HttpResponse<RequestResult>> response = client.sendAsync(request, head -> {
            status = head.statusCode();
            return this;
        });
        sending = response;
        response.whenComplete((unused, failure) -> {
            if (failure == null || answer.isDone()) {
                return;
            }
            String reason = LoadTarget.reason(failure);
            // A server may close a kept connection just as it is used again. The lost time still counts.
            if (first && status == 0 && reason.contains("received no bytes")) {
                lagMonitor.noteResent();
                attempt(client, request, false);
            } else {
                answer.complete(RequestResult.failed(reason));
            }
        });
    }

    @Override
    public CompletionStage<RequestResult> getBody() {
        return answer.copy();
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        reading = subscription;
        lagMonitor.noteReader();
        subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        long now = ticker.read() - started;
        for (ByteBuffer buffer : buffers) {
            events.accept(buffer, now);
        }
    }

    @Override
    public void onError(Throwable failure) {
        answer.complete(RequestResult.failed("the stream broke off: " + LoadTarget.reason(failure)));
    }

    @Override
    public void onComplete() {
        RequestResult whole = events.finish(status, ticker.read() - started);
        // Left to itself, the JDK completes this in its common pool. On two cores that means starting a thread, during
        // which this one reads no other stream.
        Optional.ofNullable(sending).ifPresent(response -> response.complete(null));
        answer.complete(whole);
    }
}
