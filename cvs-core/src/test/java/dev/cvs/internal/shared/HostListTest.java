package dev.cvs.internal.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Strings;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostListTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n[01-04,07]       | n01 n02 n03 n04 n07
            r[1-2]n[1-2]      | r1n1 r1n2 r2n1 r2n2
            n[1-2,5],login    | n1 n2 n5 login
            n[9-11].example   | n9.example n10.example n11.example
            n[098-101]        | n098 n099 n100 n101
            10.0.0.[1-2] a, b | 10.0.0.1 10.0.0.2 a b
            """)
    void expands(String list, String names) {
        assertThat(String.join(" ", HostList.expand(list))).isEqualTo(names);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n[1-2            | unmatched bracket
            n1]              | unmatched bracket
            n[[1]]           | unmatched bracket
            n[4-1]           | runs backwards
            n[a-b]           | not a number
            n[]              | not a number
            n[1-3],n2        | twice
            ','              | empty
            n[1-999999999]   | past 100000
            a[1-999]b[1-999] | past 100000
            """)
    void refuses(String list, String cause) {
        assertThatThrownBy(() -> HostList.expand(list)).hasMessageContaining(cause);
    }

    @Test
    void foldsRunsAndKeepsOrder() {
        assertThat(HostList.fold(List.of("n01", "n02", "n03", "n07", "login", "n9", "n10")))
                .isEqualTo("n[01-03,07],login,n[9-10]");
    }

    @Property(seed = "1")
    void foldingLosesNothing(@ForAll("hosts") List<String> hosts) {
        assertThat(HostList.expand(HostList.fold(hosts))).isEqualTo(hosts);
    }

    @Property(seed = "1", tries = 200)
    void rangesMultiply(
            @ForAll @IntRange(max = 120) int first,
            @ForAll @IntRange(min = 1, max = 20) int count,
            @ForAll @IntRange(min = 1, max = 4) int width) {
        IntFunction<String> padded = number -> Strings.padStart(Integer.toString(number), width, '0');
        assertThat(HostList.expand("r[1-2]n[" + padded.apply(first) + "-" + padded.apply(first + count - 1) + "]"))
                .isEqualTo(Stream.of("r1n", "r2n")
                        .flatMap(rack ->
                                IntStream.range(first, first + count).mapToObj(number -> rack + padded.apply(number)))
                        .toList());
    }

    @Property(seed = "1")
    void anyTextIsAListOrIsRefusedWithACause(
            @ForAll @Chars({'n', '0', '1', '9', '[', ']', '-', ',', ' '}) @StringLength(max = 12) String text) {
        List<String> hosts;
        try {
            hosts = HostList.expand(text);
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal).hasMessageContaining("host list");
            return;
        }
        assertThat(hosts).isNotEmpty().doesNotHaveDuplicates().allMatch(host -> host.matches("[n019-]+"));
    }

    @Provide
    Arbitrary<List<String>> hosts() {
        return Arbitraries.strings()
                .withChars("n0019.")
                .ofMinLength(1)
                .ofMaxLength(4)
                .list()
                .uniqueElements()
                .ofMinSize(1)
                .ofMaxSize(30);
    }
}
