package dev.cvs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShellTest {
    @Property(seed = "1", tries = 20)
    void aRealShellReadsBackWhatWasQuoted(@ForAll("words") List<String> words) throws IOException {
        assertThat(bash("printf '%s\\0' " + Shell.join(words))).isEqualTo(String.join("\0", words) + "\0");
    }

    @Property(seed = "1", tries = 20)
    void variablesPathsAndNestedShellsKeepTheirText(@ForAll("words") List<String> words) throws IOException {
        String script = words.stream()
                .map(word -> Shell.exports(Map.of("V", word)) + "printf '%s\\0' \"$V\" " + Shell.path("~/" + word))
                .collect(joining("\n"));
        assertThat(bash("HOME='/h o' bash -c " + Shell.quote(script)))
                .isEqualTo(words.stream()
                        .map(word -> word + "\0/h o/" + word + "\0")
                        .collect(joining()));
    }

    @Provide
    Arbitrary<List<String>> words() {
        return Arbitraries.strings()
                .withChars("a '\"\\$`!*?~#&;|<>(){}[]=\n\t-ü%")
                .ofMaxLength(8)
                .list()
                .ofSize(50);
    }

    @Test
    void onlyALeadingTildeIsLeftToTheNode() throws IOException {
        assertThat(bash("HOME='/h o'; echo " + Shell.path("~/a $b/~") + " " + Shell.path("-x")))
                .isEqualTo("/h o/a $b/~ ./-x\n");
    }

    @Test
    void aVariableCanExtendItselfAndNothingElseExpands() throws IOException {
        String exports = Shell.exports(Map.of("A", "/x:$A", "B", "$B:/y", "C", "/z:${C}", "D", "$A:$(id)"));

        assertThat(bash("A=a B=b; unset C; " + exports + "echo $A $B $C $D")).isEqualTo("/x:a b:/y /z $A:$(id)\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', textBlock = """
            true; echo on                                  @ on 0
            false; echo on                                 @ 1
            (exit 7) | cat; echo on                        @ 7
            x=$(false; echo a); echo on                    @ 1
            f() { false; echo in; }; f; echo on            @ 1
            false || echo spared                           @ spared 0
            set +e; false; false | cat; echo on            @ on 0
            yes | head -1; echo on                         @ y on 0
            yes | head -1                                  @ y 0
            x=$(yes | head -1); echo $x                    @ y 0
            yes | head -1; false; echo on                  @ y 1
            yes | head -1 | (cat; exit 3); echo on         @ y 3
            if yes | grep -q y; then echo found; fi        @ found 0
            ! yes | grep -q y || exit 5                    @ 5
            sh -c "kill -PIPE \\$\\$"; echo on              @ 141
            """)
    void aStrictScriptStopsAtAFailedStepButNotAtOneThatLostItsReader(String script, String output) throws IOException {
        assertThat(bash("echo $(env --default-signal=PIPE bash -c " + Shell.quote(Shell.strict(script)) + "; echo $?)"))
                .isEqualTo(output + "\n");
    }

    @Test
    void refusesWhatAShellCannotTake() {
        assertThatThrownBy(() -> Shell.exports(Map.of("A;id", ""))).hasMessageContaining("A;id");
        assertThatThrownBy(() -> Shell.quote("a\0b")).hasMessageContaining("NUL");
    }

    private static String bash(String script) throws IOException {
        Process bash = new ProcessBuilder("bash").start();
        try (OutputStream stdin = bash.getOutputStream()) {
            stdin.write(script.getBytes(UTF_8));
        }
        return new String(bash.getInputStream().readAllBytes(), UTF_8);
    }
}
