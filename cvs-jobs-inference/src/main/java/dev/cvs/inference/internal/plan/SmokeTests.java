package dev.cvs.inference.internal.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.internal.read.JsonRecords;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The requests that a new server must answer, and what counts as an answer. */
public final class SmokeTests {
    /** A context in which every smoke test fits. */
    public static final int CONTEXT = 512;

    private static final String CODE = "smoke-test";
    private static final ImmutableList<String> BOOK_KEYS = ImmutableList.of("title", "author", "year", "genre");

    private SmokeTests() {}

    /** The list of models, and then each test. */
    public static List<HttpCall> calls(Recipe recipe, Site site) {
        List<HttpCall> calls = new ArrayList<>(List.of(HttpCall.get(recipe.front(site), "/v1/models")));
        for (InferenceConfig.Smoke test : tests(recipe)) {
            String path = test == InferenceConfig.Smoke.COMPLETIONS ? "/v1/completions" : "/v1/chat/completions";
            calls.add(new HttpCall(recipe.front(site), path, Optional.of(body(test, recipe.servedName())), false));
        }
        return calls;
    }

    /** What is wrong with the first of the replies that is not right. */
    public static Optional<Finding> judge(Recipe recipe, List<HttpReply> replies) {
        HttpReply models = replies.get(0);
        if (!models.ok()
                || JsonRecords.parse(models.body()).at("/data/0/id").asText("").isEmpty()) {
            return Optional.of(finding("/v1/models lists no model", models));
        }
        return Streams.zip(
                        tests(recipe).stream(),
                        replies.stream().skip(1),
                        (test, reply) -> Optional.of(reply)
                                .filter(given -> !given.ok() || !sensible(test, JsonRecords.parse(given.body())))
                                .map(given -> finding(
                                        "the smoke test '" + Ascii.toLowerCase(test.name()) + "' failed", given)))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** What the server says of its build, if anything. */
    public static Optional<String> fingerprint(List<HttpReply> replies) {
        return Optional.ofNullable(
                JsonRecords.parse(replies.get(replies.size() - 1).body())
                        .path("system_fingerprint")
                        .textValue());
    }

    /** A 4xx means that the request does not suit the server, such as a chat for a model with no template. */
    private static Finding finding(String what, HttpReply reply) {
        String message = what + ": " + reply.describe();
        return (reply.status() / 100 == 4 ? Finding.error(CODE, message) : Finding.fail(CODE, message))
                .shownBy(reply.line());
    }

    private static List<InferenceConfig.Smoke> tests(Recipe recipe) {
        return recipe.config().smoke().isEmpty()
                ? List.of(recipe.usualSmoke())
                : recipe.config().smoke();
    }

    private static String body(InferenceConfig.Smoke test, String model) {
        ObjectNode body =
                JsonNodeFactory.instance.objectNode().put("model", model).put("temperature", 0);
        boolean json = test == InferenceConfig.Smoke.JSON;
        if (test == InferenceConfig.Smoke.COMPLETIONS) {
            body.put("prompt", "The capital of France is");
        } else {
            body.putArray("messages")
                    .addObject()
                    .put("role", "user")
                    .put(
                            "content",
                            json
                                    ? "Describe a book in JSON with the keys " + String.join(", ", BOOK_KEYS) + "."
                                    : "Say hello.");
        }
        if (json) {
            body.putObject("response_format").put("type", "json_object");
        }
        return body.put("max_tokens", json ? 256 : 32).toString();
    }

    /** A reasoning model may spend all its tokens before it has any content. */
    private static boolean sensible(InferenceConfig.Smoke test, JsonNode answer) {
        JsonNode choice = answer.at("/choices/0");
        String content = choice.at("/message/content").asText("");
        boolean stillThinking = choice.path("finish_reason").asText().equals("length")
                && Stream.of("/message/reasoning_content", "/message/reasoning")
                        .anyMatch(key -> !choice.at(key).asText("").isEmpty());
        return switch (test) {
            case COMPLETIONS -> !choice.path("text").asText("").isEmpty();
            case CHAT -> !content.isEmpty() || stillThinking;
            case JSON -> BOOK_KEYS.stream().allMatch(JsonRecords.parse(content)::has) || stillThinking;
        };
    }
}
