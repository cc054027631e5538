package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.cvs.internal.config.KeyValueBinder;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds for the reader of every job type. A new reader is covered by adding a {@link LogSample}. */
class LogReadersTest {
    private static final ImmutableList<LogSample> SAMPLES = ImmutableList.copyOf(LogSample.all());
    /** Each {@code %02d} counts up, and the month changes on the way. */
    private static final ImmutableList<String> PREFIXES = ImmutableList.of(
            " 0: ",
            "[1,0]<stdout>:",
            "[prterun-n1-42@1,0]<stdout>: ",
            "[0] ",
            "gpu-07: ",
            "[default0]:",
            "[pod/job-x7k2p/main] ",
            "worker-1  | ",
            "(Worker pid=123) ",
            "2026-01-31T23:59:%02d.123456789Z ",
            "[2026-01-31 23:59:%02d] ",
            "23:59:%02d ",
            "MONTH 23:59:%02d ",
            "2026-01-31 23:59:%02d  0: ",
            "Jan 31 23:59:%02d gpu-07 bash[1234]: ",
            "[pod/job-x7k2p/main] 2026-01-31T23:59:%02d.123456789Z ");

    @Test
    void everyReaderHasASampleWithTheVerdictThatItStates() throws IOException {
        assertThat(SAMPLES.stream().map(sample -> sample.factory().type()))
                .containsAll(LogSample.PLUGINS.jobTypes().stream()
                        .filter(type -> type.logFormat().isPresent())
                        .map(TrainingJobFactory::type)
                        .toList());
        SoftAssertions softly = new SoftAssertions();
        for (LogSample sample : SAMPLES) {
            JobResult job = sample.verify(Saving.PLAIN.of(sample.text()));
            softly.assertThat(job.verdict())
                    .as("%s: %s", sample, job.findings())
                    .isEqualTo(sample.verdict());
            softly.assertThat(sample.text()).contains(sample.closing());
        }
        softly.assertAll();
    }

    @ParameterizedTest
    @MethodSource("dev.cvs.cli.internal.LogSample#all")
    void savingOrAPrefixChangesNothing(LogSample sample) throws IOException {
        List<String> clean = LogSample.gist(sample.verify(Saving.PLAIN.of(sample.text())));
        Map<String, byte[]> variants = new LinkedHashMap<>();
        Stream.of(Saving.values()).forEach(saving -> variants.put(saving.name(), saving.of(sample.text())));
        PREFIXES.forEach(prefix -> variants.put(prefix, Saving.PLAIN.of(prefixed(sample.text(), prefix))));
        variants.put("no-break spaces", Saving.PLAIN.of(sample.text().replace("  ", "\u00A0 ")));
        // A remark is one more line, which a kernel log counts.
        assertThat(LogSample.gist(sample.verify(variants.remove(Saving.LATIN1_REMARK.name()))))
                .isEqualTo(LogSample.gist(sample.verify(Saving.PLAIN.of("# for later\n" + sample.text()))));
        List<String> changed = new ArrayList<>();
        for (Map.Entry<String, byte[]> variant : variants.entrySet()) {
            if (!LogSample.gist(sample.verify(variant.getValue())).equals(clean)) {
                changed.add(variant.getKey());
            }
        }
        assertThat(changed).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CUDA error: uncorrectable ECC error encountered                                  | gpu-fault
            GPU has fallen off the bus                                                       | gpu-fault
            HW Exception by GPU node-2 (Agent handle: 0x55) reason :GPU Hang                 | gpu-hang
            NCCL WARN NET/IB : mlx5_0:1 Got async event : local work queue catastrophic error | nic-fault
            Memory access fault by GPU node-2 on address 0x7f                                | gpu-error
            Fatal Python error: Segmentation fault                                           | segfault
            torch.OutOfMemoryError: HIP out of memory                                        | out-of-memory
            """)
    void oneLineMeansTheSameToEveryJobType(String line, String code) throws IOException {
        for (LogSample sample : passing("health|.*-(array|records|result)")) {
            JobResult job = sample.verify(Saving.PLAIN.of(sample.text() + line + "\n"));

            assertThat(job.findings())
                    .as("%s", sample)
                    .filteredOn(finding -> finding.verdict() == Verdict.FAIL)
                    .extracting(Finding::code)
                    .containsExactly(code);
        }
    }

    @Test
    void twoHostsInOneFilePassOnlyIfBothDo() throws IOException {
        for (LogSample sample : passing("")) {
            List<String> whole = sample.text().lines().toList();
            JobResult both = sample.verify(interleaved(whole, whole));
            assertThat(both.verdict()).as("%s: %s", sample, both.findings()).isEqualTo(Verdict.PASS);

            if (!sample.closing().isEmpty()) {
                List<String> cut = sample.text()
                        .substring(0, sample.text().lastIndexOf(sample.closing()))
                        .lines()
                        .toList();
                assertThat(sample.verify(interleaved(whole, cut)).verdict())
                        .as("%s", sample)
                        .isNotEqualTo(Verdict.PASS);
                assertThat(sample.verify(interleaved(cut, whole)).verdict())
                        .as("%s", sample)
                        .isNotEqualTo(Verdict.PASS);
            }
        }
    }

    @Test
    void aHostThatOnlyComplainsIsNamedWhereverItStands() throws IOException {
        LogSample ports = passing("(?!health-ibstat).*").get(0);
        List<String> whole = ports.text().lines().toList();

        assertThat(ports.verify(interleaved(List.of("bash: ibstat: command not found"), whole))
                        .nodes())
                .containsExactlyInAnyOrderEntriesOf(Map.of("gpu01", Verdict.ERROR, "gpu02", Verdict.PASS));
    }

    @Test
    void aToolThatRanTwiceCountsEachPortOnce() throws IOException {
        LogSample ports = passing("(?!health-ibstat).*").get(0);

        assertThat(LogSample.gist(ports.verify(Saving.PLAIN.of(ports.text() + ports.text()))))
                .isEqualTo(LogSample.gist(ports.verify(Saving.PLAIN.of(ports.text()))));
    }

    private static List<LogSample> passing(String except) {
        List<LogSample> samples = SAMPLES.stream()
                .filter(sample -> sample.verdict() == Verdict.PASS
                        && (except.isEmpty() || !sample.name().matches("(" + except + ").*")))
                .toList();
        assertThat(samples).isNotEmpty();
        return samples;
    }

    /** As pdsh prints them. */
    private static byte[] interleaved(List<String> first, List<String> second) {
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < Math.max(first.size(), second.size()); index++) {
            text.append(index < first.size() ? "gpu01: " + first.get(index) + "\n" : "")
                    .append(index < second.size() ? "gpu02: " + second.get(index) + "\n" : "");
        }
        return Saving.PLAIN.of(text.toString());
    }

    @Property(seed = "1", tries = 400, generation = GenerationMode.RANDOMIZED)
    void anySplitIntoChunksGivesTheSameOutcome(
            @ForAll("samples") LogSample sample, @ForAll Saving saving, @ForAll long seed) throws IOException {
        byte[] bytes = saving.of(sample.text());
        Random random = new Random(seed);
        InputStream chunked = new FilterInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return super.read(buffer, offset, Math.min(length, 1 + random.nextInt(1 << random.nextInt(8))));
            }
        };
        LogFormat<?> format = sample.factory().logFormat().orElseThrow();
        assertThat(outcome(format, sample, chunked))
                .isEqualTo(outcome(format, sample, new ByteArrayInputStream(bytes)));
    }

    @Property(seed = "1", tries = 1000)
    void noCutThatLosesTheClosingEvidencePasses(
            @ForAll("closed") LogSample sample, @ForAll Saving saving, @ForAll long seed) throws IOException {
        int end = sample.text().lastIndexOf(sample.closing()) + sample.closing().length();
        Random random = new Random(seed);
        // Most false passes lurk just before the end.
        int kept = Math.max(0, end - 1 - random.nextInt(random.nextBoolean() ? end : 30));
        String cut = sample.text().substring(0, kept);
        assertThat(sample.verify(saving.of(cut)).verdict()).as(cut).isNotEqualTo(Verdict.PASS);
    }

    @Property(seed = "1", tries = 300)
    void damageNeverBreaksAReaderOrSavesAFailedRun(@ForAll("samples") LogSample sample, @ForAll long seed)
            throws IOException {
        Random random = new Random(seed);
        byte[] bytes = Saving.PLAIN.of(sample.text());
        int at = random.nextInt(bytes.length);
        bytes[at] = (byte) (0x80 + random.nextInt(0x80));
        Verdict verdict = sample.verify(bytes).verdict();
        boolean evidenceWhole = new String(bytes, UTF_8)
                .lines()
                .anyMatch(line -> line.contains(sample.closing()) && !line.contains("\uFFFD"));
        assertThat(verdict == Verdict.PASS && sample.verdict() != Verdict.PASS && evidenceWhole)
                .as(new String(bytes, UTF_8))
                .isFalse();
    }

    @Provide
    Arbitrary<LogSample> samples() {
        return Arbitraries.of(SAMPLES);
    }

    @Provide
    Arbitrary<LogSample> closed() {
        return Arbitraries.of(SAMPLES.stream()
                .filter(sample ->
                        sample.verdict() == Verdict.PASS && !sample.closing().isEmpty())
                .toList());
    }

    private static <S> Outcome outcome(LogFormat<S> format, LogSample sample, InputStream in) throws IOException {
        LogFormat.Judge judge = format.newJudge(KeyValueBinder.bind(format.settingsClass(), sample.settings()));
        TextFiles.forEachLine("log", in, judge::accept);
        return judge.finish();
    }

    private static String prefixed(String text, String prefix) {
        List<String> lines = text.lines().toList();
        return IntStream.range(0, lines.size())
                .mapToObj(index -> String.format(Locale.ROOT, prefix, index % 60)
                                .replace("MONTH", index < lines.size() * 2 / 3 ? "Jan 31" : "Feb  1")
                        + lines.get(index) + "\n")
                .collect(joining());
    }
}
