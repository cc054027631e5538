package com.example.site;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.testkit.SuiteExtension;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** CVS works with whichever versions of its libraries this project has chosen. */
class LibraryVersionsTest {
    private static final List<Orchestrator> OPENED = new ArrayList<>();

    @RegisterExtension
    static final SuiteExtension CLUSTER = SuiteExtension.on(() -> {
        OPENED.add(Orchestrator.open(Cluster.parse("{orchestrator: local, nodes: 'n[1-2]'}")));
        return OPENED.get(OPENED.size() - 1);
    });

    @AfterAll
    static void theExtensionHasClosedTheCluster() {
        assertThat(OPENED.get(0).exec(Command.of(":"))).noneMatch(ExecResult::succeeded);
    }

    @Test
    void everyMethodAndFieldThatItUsesExists() {
        assertThat(new ClassFileImporter().importPackages("dev.cvs").stream()
                        .flatMap(type -> type.getAccessesFromSelf().stream())
                        .filter(access -> !access.getTargetOwner().isArray())
                        .filter(access -> !access.getTargetOwner().getName().matches("(java|dev[.]cvs)[.].*")))
                .hasSizeGreaterThan(1000)
                .filteredOn(access -> access.getTarget().resolveMember().isEmpty())
                .extracting(JavaAccess::getDescription)
                .isEmpty();
    }

    @Test
    void aRunIsWrittenAndReadBack(SuiteRunner runner, @TempDir Path folder) {
        Suite suite = Suite.parse(Acceptance.suite(1).toYaml());

        RunResult result = runner.withRunFolder(folder).run(suite);

        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(result.warnings()).isEmpty();
        assertThat(folder.resolve("report.html")).isNotEmptyFile();
        assertThat(runner.withRunFolder(folder).resume(suite)).isEqualTo(result);
    }
}
