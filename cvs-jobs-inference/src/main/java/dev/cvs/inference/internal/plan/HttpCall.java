package dev.cvs.inference.internal.plan;

import java.util.Optional;

/**
 * An HTTP request to a server: a POST of the body if there is one, and otherwise a GET.
 *
 * @param patient whether it is repeated for as long as there is no answer, or a 5xx
 */
public record HttpCall(Address to, String path, Optional<String> body, boolean patient) {
    public static HttpCall get(Address to, String path) {
        return new HttpCall(to, path, Optional.empty(), false);
    }

    static HttpCall await(Address to, String path) {
        return new HttpCall(to, path, Optional.empty(), true);
    }
}
