package dev.cvs.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.internal.shared.HostList;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeListVariableTest {

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "n[1-3]",
                "n[0-400]",
                "r[1-9]n[01-120]-ib,x,m[098-102],n[7-1200]",
                "gpu-server-[00001-10000].site"
            })
    void everyProgramCanLearnTheWholeList(String hostList) throws IOException {
        List<String> nodes = HostList.expand(hostList).stream().distinct().toList();
        String assignment = NodeListVariable.assignment(nodes);
        ProcessBuilder bash = new ProcessBuilder(
                "bash",
                "-c",
                assignment
                        + "export CVS_NODES; case $CVS_NODES in ^*) paste -sd, ${CVS_NODES#^} ;; *) printenv CVS_NODES ;; esac");
        bash.environment().put("CVS_WORK_DIR", folder.toString());

        assertThat(new String(bash.start().getInputStream().readAllBytes(), UTF_8))
                .isEqualTo(String.join(",", nodes) + "\n");
        assertThat(assignment).hasSizeLessThan(1100);
    }
}
