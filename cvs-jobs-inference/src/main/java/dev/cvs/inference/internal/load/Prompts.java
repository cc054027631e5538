package dev.cvs.inference.internal.load;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hashing;
import dev.cvs.inference.OpenAiConfig;
import dev.cvs.inference.internal.config.InferenceRules;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The bodies of a cell's requests. The same seed gives the same ones, on any JDK. */
public final class Prompts {
    /** Each is one token, with its leading space, in the vocabularies in common use. */
    private static final ImmutableList<String> WORDS = ImmutableList.copyOf(
            Splitter.on(' ')
                    .split(
                            "time year people way day man thing life child world school state family group country problem"
                                    + " hand part place case week company system program question work number night point home water"
                                    + " room mother area money story fact month right study book eye job word business issue side"
                                    + " kind head house service friend father power hour game line end member law car city name team"
                                    + " minute idea body back face level office door health person art war history party result change"
                                    + " morning reason research girl moment air teacher force food good new first last long great little"
                                    + " own other old big high small large next early young few public bad same able make know take see"
                                    + " come think look want give use find tell ask seem feel try leave call keep begin help show hear"
                                    + " play run move live bring write sit stand lose pay meet learn lead watch follow stop speak read"));

    private final OpenAiConfig config;
    private final int inputLen;
    private final int outputLen;
    private final ObjectNode extra;
    private final Random random;
    private int maxTokens;

    public Prompts(OpenAiConfig config, int inputLen, int outputLen, long seed) {
        this.config = config;
        this.inputLen = inputLen;
        this.outputLen = outputLen;
        extra = InferenceRules.extraBody(config);
        // Neighbouring seeds give java.util.Random nearly the same first numbers.
        random = new Random(Hashing.murmur3_128().hashLong(seed).asLong());
    }

    String path() {
        return config.api() == OpenAiConfig.Api.CHAT ? "/v1/chat/completions" : "/v1/completions";
    }

    String next() {
        ObjectNode body = JsonNodeFactory.instance.objectNode().put("model", config.model());
        int length = drawn(inputLen);
        if (config.vocabSize().isPresent()) {
            // The lowest ids, and the highest, are often special tokens.
            int size = config.vocabSize().getAsInt();
            ArrayNode ids = body.putArray("prompt");
            IntStream.range(0, length)
                    .forEach(unused -> ids.add(size / 10 + random.nextInt(Math.max(1, size / 5 * 4))));
        } else if (config.api() == OpenAiConfig.Api.CHAT) {
            body.putArray("messages").addObject().put("role", "user").put("content", words(length));
        } else {
            body.put("prompt", words(length));
        }
        maxTokens = drawn(outputLen);
        body.put("max_tokens", maxTokens).put("temperature", 0).put("stream", true);
        body.putObject("stream_options").put("include_usage", true);
        if (config.ignoreEos()) {
            // Otherwise a model that only repeats its end token would seem to have said nothing.
            body.put("ignore_eos", true).put("skip_special_tokens", false);
        }
        return body.setAll(extra).toString();
    }

    /** The tokens that the server must generate for the latest body. */
    int owedTokens() {
        return config.ignoreEos() ? maxTokens : 0;
    }

    /** The wait for the next arrival of a Poisson process. */
    double secondsToNext(double rate) {
        return -Math.log(1 - random.nextDouble()) / rate;
    }

    private String words(int count) {
        return Stream.generate(() -> WORDS.get(random.nextInt(WORDS.size())))
                .limit(count)
                .collect(joining(" "));
    }

    private int drawn(int length) {
        double ratio = config.rangeRatio().orElse(0);
        int shortest = Math.max(1, (int) Math.floor(length * (1 - ratio)));
        return shortest + random.nextInt((int) Math.ceil(length * (1 + ratio)) - shortest + 1);
    }
}
