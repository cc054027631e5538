package dev.cvs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretMaskTest {
    private static final String HUB_TOKEN = "hf_" + "Ab1".repeat(11) + "z";

    @ParameterizedTest
    @CsvSource({
        "HF_TOKEN,true,true",
        "HF_TOKEN_READ,true,true",
        "api-key,true,true",
        "DB_PASSWORD_PROD,true,true",
        "SECRET_KEY_BASE,true,true",
        "GH_TOKEN2,true,true",
        "GH_TOKEN_CI,false,true",
        "moe_token_dispatcher_type,false,true",
        "HF_TOKEN_PATH,false,false",
        "password_file,false,false",
        "TOKENIZER,false,false",
        "max_tokens,false,false",
        "SECRETARY,false,false"
    })
    void aNameTellsWhetherItHoldsASecret(String name, boolean surely, boolean perhaps) {
        assertThat(List.of(SecretMask.isSecretName(name), SecretMask.mayBeSecretName(name)))
                .containsExactly(surely, perhaps);
    }

    @ParameterizedTest
    @CsvSource({
        "DB_PASSWORD,pw4242,it is pw4242,it is ******",
        "DB_PASSWORD,admin,DB_PASSWORD=admin for admin,DB_PASSWORD=***** for admin",
        "API_TOKEN,1,rate 1,rate 1",
        "STORE,s3://me:hunter2@host,refused hunter2,refused *******",
        "OTHER,x,GET https://me:pw@host/,GET https://me:**@host/"
    })
    void shortSecretsAndPasswordsInUrlsAreMaskedButNoFigureIs(String name, String value, String text, String masked) {
        SecretMask mask = new SecretMask();
        mask.learn(Map.of(name, value));

        assertThat(mask.hide(text)).isEqualTo(masked);
    }

    @Property(seed = "1", tries = 300)
    void aLogIsMaskedHoweverItArrives(@ForAll long seed) {
        SecretMask mask = new SecretMask();
        mask.learn(Map.of(
                "MY_TOKEN",
                "pässword-1",
                "api_key",
                "word-1-and-more",
                "HF_TOKEN_PATH",
                "/home/me/token",
                "PASSWORD",
                "1"));
        byte[] log = ("1 pässword-1-and-more /home/me/token\n" + HUB_TOKEN + " pässword-").getBytes(UTF_8);
        ByteBuffer saved = ByteBuffer.allocate(log.length);

        Random random = new Random(seed);
        for (int written = 0; saved.hasRemaining(); ) {
            written = Math.min(log.length, written + random.nextInt(20));
            saved.put(mask.hide(Arrays.copyOfRange(log, saved.position(), written), written < log.length));
        }
        assertThat(new String(saved.array(), UTF_8))
                .isEqualTo("1 " + "*".repeat(20) + " /home/me/token\n" + "*".repeat(37) + " pässword-");
    }
}
