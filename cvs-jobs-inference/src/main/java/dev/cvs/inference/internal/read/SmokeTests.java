package dev.cvs.inference.internal.read;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.internal.plan.HttpCall;
import dev.cvs.inference.internal.plan.HttpReply;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRecipe;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** The requests that a new server must answer, and what counts as an answer. */
public final class SmokeTests {

    private static final String CODE = "smoke-test";
    private static final ImmutableList<String> BOOK_KEYS = ImmutableList.of("title", "author", "year", "genre");

    /** From below an even choice among the largest vocabulary, to about one in seven. */
    private static final Range<Double> GUESS_LOGPROBS = Range.closed(-20.0, -2.0);

    private SmokeTests() {}

    /** The list of models, and then each test. */
    public static List<HttpCall> calls(ServerRecipe recipe, ServerPlacement placement) {
        List<HttpCall> calls = new ArrayList<>(List.of(HttpCall.get(recipe.front(placement), "/v1/models")));
        tests(recipe).forEach(test -> calls.add(call(recipe, placement, test, false)));
        return calls;
    }

    /** The first test again. Only a server under suspicion is asked for probabilities, since some do not offer them. */
    public static HttpCall again(ServerRecipe recipe, ServerPlacement placement, boolean probabilities) {
        return call(recipe, placement, tests(recipe).get(0), probabilities);
    }

    /** No trained model answers a plain question with one character over and over. */
    public static Optional<Finding> junk(HttpReply reply) {
        String text = text(reply);
        return AnswerText.repeated(text)
                .or(() -> Optional.of(" ").filter(blank -> text.isBlank() && text.length() >= AnswerText.MIN_TOKENS))
                .map(unit -> Finding.fail(
                                AnswerAudit.JUNK,
                                "the server answered a plain question with nothing but '" + unit + "'")
                        .shownBy(reply.line()));
    }

    /**
     * Whether a model that repeats itself merely has random weights. Its probabilities are then numbers, and low; broken
     * arithmetic gives none, or selects token 0.
     */
    public static boolean guesses(HttpReply reply) {
        JsonNode given = JsonLines.parse(reply.body()).at("/choices/0/logprobs");
        JsonNode first = given.has("content") ? given.at("/content/0/logprob") : given.at("/token_logprobs/0");
        return first.isNumber()
                && GUESS_LOGPROBS.contains(first.asDouble())
                && AnswerText.repeated(text(reply))
                        .filter(AnswerText::isTokenZero)
                        .isEmpty();
    }

    /** The longest sequence that the server takes, if its list of models says. */
    public static OptionalInt context(List<HttpReply> replies) {
        JsonNode length = JsonLines.parse(replies.get(0).body()).at("/data/0/max_model_len");
        return length.isInt() ? OptionalInt.of(length.asInt()) : OptionalInt.empty();
    }

    /** What is wrong with the first of the replies that is not right. */
    public static Optional<Finding> judge(ServerRecipe recipe, List<HttpReply> replies) {
        HttpReply models = replies.get(0);
        if (!models.ok()
                || JsonLines.parse(models.body()).at("/data/0/id").asText("").isEmpty()) {
            return Optional.of(finding("/v1/models lists no model", models));
        }
        return Streams.zip(
                        tests(recipe).stream(),
                        replies.stream().skip(1),
                        (test, reply) -> Optional.of(reply)
                                .filter(given -> !given.ok()
                                        || !(recipe.dummyWeights() || sensible(test, JsonLines.parse(given.body()))))
                                .map(given -> finding(
                                        "the smoke test '" + Ascii.toLowerCase(test.name()) + "' failed", given)))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** What the server says of its build, if anything. */
    public static Optional<String> fingerprint(List<HttpReply> replies) {
        return Optional.ofNullable(
                JsonLines.parse(replies.get(replies.size() - 1).body())
                        .path("system_fingerprint")
                        .textValue());
    }

    /** A 4xx means that the request does not suit the server, such as a chat for a model with no template. */
    private static Finding finding(String what, HttpReply reply) {
        String message = what + ": " + reply.describe();
        return (reply.status() / 100 == 4 ? Finding.error(CODE, message) : Finding.fail(CODE, message))
                .shownBy(reply.line());
    }

    private static List<InferenceConfig.Smoke> tests(ServerRecipe recipe) {
        return recipe.config().smoke().isEmpty()
                ? List.of(recipe.usualSmoke())
                : recipe.config().smoke();
    }

    private static String text(HttpReply reply) {
        JsonNode choice = JsonLines.parse(reply.body()).at("/choices/0");
        return Stream.of("/text", "/message/reasoning_content", "/message/reasoning", "/message/content")
                .map(key -> choice.at(key).asText(""))
                .collect(joining());
    }

    private static HttpCall call(
            ServerRecipe recipe, ServerPlacement placement, InferenceConfig.Smoke test, boolean probabilities) {
        boolean chat = test != InferenceConfig.Smoke.COMPLETIONS;
        ObjectNode body = body(test, recipe.servedName());
        if (probabilities && chat) {
            body.put("logprobs", true).put("top_logprobs", 1);
        } else if (probabilities) {
            body.put("logprobs", 1);
        }
        return new HttpCall(
                recipe.front(placement),
                chat ? "/v1/chat/completions" : "/v1/completions",
                Optional.of(body.toString()),
                false);
    }

    private static ObjectNode body(InferenceConfig.Smoke test, String model) {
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
        return body.put("max_tokens", json ? 256 : 32);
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
            case JSON -> BOOK_KEYS.stream().allMatch(JsonLines.parse(content)::has) || stillThinking;
        };
    }
}
