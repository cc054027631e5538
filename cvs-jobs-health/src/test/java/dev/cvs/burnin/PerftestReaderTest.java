package dev.cvs.burnin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PerftestReaderTest {
    private static final Map<Integer, String> LINES = Map.of(
            (int) 'T', "RDMA_Write BW Test\n",
            (int) 'H', "#bytes  #iterations  BW peak[Gb/sec]  BW average[Gb/sec]  MsgRate[Mpps]\n",
            (int) 'r', "4096  5000  0.00  390.00  0.04\n",
            (int) '0', "4096  0  0.00  0.00  0.00\n",
            (int) '-', Outputs.RULE);

    @TempDir
    Path folder;

    /** Each letter is a line: a title, a header, a row, a row of zeros, or a rule. */
    @ParameterizedTest
    @CsvSource({
        "-T-T--HHrr-r-, PASS",
        "-T-T-H-Hrr--, PASS",
        "-T-T-Hr-Hr-, PASS",
        "-T-Hr--T-Hr-, PASS",
        "-T-T-HHr-0-, FAIL",
        "-T-T-HHr-, ERROR",
        "-T-T-Hr-, ERROR",
        "-T-H-T-Hr-, ERROR",
        "-T-Hr--T-H, ERROR"
    })
    void aServerAndItsClientMayShareAFileButBothMustFinish(String lines, Verdict verdict) {
        String log = String.join("", lines.chars().mapToObj(LINES::get).toList());

        assertThat(Outputs.verify(folder, "perftest", log).verdict()).isEqualTo(verdict);
    }
}
