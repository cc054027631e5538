package dev.cvs.inference.internal.load;

import com.google.common.base.Ticker;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.methods.AbstractBinResponseConsumer;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;
import org.apache.hc.client5.http.async.methods.SimpleRequestProducer;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.DataStreamChannel;
import org.apache.hc.core5.http.nio.RequestChannel;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request under way. It stamps each piece of the answer as it arrives, on the thread that read it. */
final class StreamingRequest {
    private static final int MAX_ATTEMPTS = 100;

    private final CompletableFuture<RequestResult> answer = new CompletableFuture<>();
    private final EventStream events = new EventStream();
    private final ClientLagMonitor lagMonitor;
    private final Ticker ticker;
    private volatile long started;
    private final long born = System.nanoTime();
    private volatile int status;
    private volatile @Nullable Future<?> sending;

    /** Its time starts now, if it must open a connection. */
    StreamingRequest(ClientLagMonitor lagMonitor, Ticker ticker) {
        this.lagMonitor = lagMonitor;
        this.ticker = ticker;
        started = ticker.read();
    }

    /** The result is never exceptional. */
    CompletableFuture<RequestResult> send(CloseableHttpAsyncClient client, SimpleHttpRequest request) {
        attempt(client, request, 1);
        return answer;
    }

    long ageNanos() {
        return System.nanoTime() - born;
    }

    /** Fails it and closes its connection, so that the server stops working on it. */
    void abandon(String why) {
        if (answer.complete(RequestResult.failed(why))) {
            Optional.ofNullable(sending).ifPresent(future -> future.cancel(true));
        }
    }

    private void attempt(CloseableHttpAsyncClient client, SimpleHttpRequest request, int number) {
        HttpClientContext context = HttpClientContext.create();
        sending = client.execute(
                new Departure(SimpleRequestProducer.create(request), context, number == 1),
                new Body(),
                context,
                new FutureCallback<>() {
                    @Override
                    public void completed(RequestResult whole) {
                        answer.complete(whole);
                    }

                    @Override
                    public void failed(Exception failure) {
                        // A server may close a kept connection just as it is used again. The lost time still counts.
                        boolean closed = failure instanceof ConnectionClosedException
                                || (failure instanceof SocketException && !(failure instanceof ConnectException));
                        // The next one from the pool may be stale too, so only a new connection's failure is final.
                        EndpointDetails used = context.getEndpointDetails();
                        boolean fresh = used != null && used.getRequestCount() <= 1;
                        boolean again = number == 1 || (!fresh && number < MAX_ATTEMPTS);
                        if (again && status == 0 && closed && !answer.isDone()) {
                            lagMonitor.noteResent();
                            attempt(client, request, number + 1);
                        } else {
                            answer.complete(RequestResult.failed(
                                    (status == 0 ? "" : "the stream broke off: ") + LoadTarget.reason(failure)));
                        }
                    }

                    @Override
                    public void cancelled() {
                        answer.complete(RequestResult.failed("cancelled"));
                    }
                });
    }

    /** On a connection that was kept, the time until the request is written is our own queue's, and not the server's. */
    private final class Departure implements AsyncRequestProducer {
        private final AsyncRequestProducer request;
        private final HttpClientContext context;
        private boolean untimed;

        Departure(AsyncRequestProducer request, HttpClientContext context, boolean first) {
            this.request = request;
            this.context = context;
            untimed = first;
        }

        @Override
        public void produce(DataStreamChannel channel) throws IOException {
            EndpointDetails connection = context.getEndpointDetails();
            if (untimed && connection != null && connection.getResponseCount() > 0) {
                started = ticker.read();
            }
            untimed = false;
            request.produce(channel);
        }

        @Override
        public void sendRequest(RequestChannel channel, HttpContext own) throws HttpException, IOException {
            request.sendRequest(channel, own);
        }

        @Override
        public boolean isRepeatable() {
            return request.isRepeatable();
        }

        @Override
        public void failed(Exception cause) {
            request.failed(cause);
        }

        @Override
        public int available() {
            return request.available();
        }

        @Override
        public void releaseResources() {
            request.releaseResources();
        }
    }

    private final class Body extends AbstractBinResponseConsumer<RequestResult> {
        @Override
        protected void start(HttpResponse head, ContentType type) {
            status = head.getCode();
            lagMonitor.noteReader();
        }

        @Override
        protected int capacityIncrement() {
            return Integer.MAX_VALUE;
        }

        @Override
        protected void data(ByteBuffer bytes, boolean last) {
            events.accept(bytes, ticker.read() - started);
        }

        @Override
        protected RequestResult buildResult() {
            return events.finish(status, ticker.read() - started);
        }

        @Override
        public void releaseResources() {}
    }
}
