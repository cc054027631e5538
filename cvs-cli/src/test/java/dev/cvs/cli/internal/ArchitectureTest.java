package dev.cvs.cli.internal;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.cvs.cluster.Orchestrator;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The dependency rules, over every module at once. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.cvs");
    private static final String CORE = "cvs-core";
    private static final String CLI = "cvs-cli";

    @Test
    void onlyTheCommandLineJoinsModulesAndAllUseOnlyPublicApi() {
        assertThat(PRODUCT.stream().map(ArchitectureTest::module))
                .contains(CORE, "cvs-ssh", "cvs-jobs-rccl", "cvs-testkit", CLI);
        assertThat(PRODUCT.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
                .filteredOn(dependency ->
                        PRODUCT.contain(dependency.getTargetClass().getName()))
                .filteredOn(
                        dependency -> !module(dependency.getOriginClass()).equals(module(dependency.getTargetClass())))
                .isNotEmpty()
                .filteredOn(dependency -> !(module(dependency.getTargetClass()).equals("cvs-jobs-common")
                        && module(dependency.getOriginClass()).startsWith("cvs-jobs-")))
                .filteredOn(dependency -> !(module(dependency.getTargetClass()).equals(CORE)
                                || module(dependency.getOriginClass()).equals(CLI))
                        || dependency.getTargetClass().getPackageName().contains(".internal"))
                .isEmpty();
    }

    @Test
    void theApiShowsOnlyItsOwnTypesAndTheJdks() {
        List<JavaMember> api = PRODUCT.stream()
                .filter(ArchitectureTest::isApi)
                .flatMap(type -> type.getAllMembers().stream())
                .filter(member -> PRODUCT.contain(member.getOwner().getName()))
                .filter(member -> isVisible(member) && !member.getModifiers().contains(JavaModifier.SYNTHETIC))
                .toList();

        assertThat(api).hasSizeGreaterThan(500);
        assertThat(api.stream()
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream()
                                .filter(type -> !mayShow(type, member))
                                .map(type -> member.getFullName() + " shows " + type.getName())))
                .isEmpty();
    }

    @Test
    void librariesStayInTheModuleThatNeedsThem() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cvs.ssh..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("net.schmizz..", "com.hierynomus..")
                .check(PRODUCT);
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cvs.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("picocli..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheCommandLinePrintsOrExits() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cvs.cli..")
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(System.class, "setProperty", String.class, String.class)
                .check(PRODUCT);
    }

    @Test
    void judgingDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.cvs.internal.judge", "dev.cvs.log")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.file..", "java.net..")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(Orchestrator.class)
                .check(PRODUCT);
    }

    @Test
    void noStaticIsMutable() {
        fields().that().areStatic().should().beFinal().check(PRODUCT);
    }

    private static boolean isApi(JavaClass type) {
        return !type.getPackageName().contains(".internal")
                && isVisible(type)
                && type.getEnclosingClass().map(ArchitectureTest::isApi).orElse(true);
    }

    private static boolean isVisible(HasModifiers element) {
        return !Collections.disjoint(element.getModifiers(), Set.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED));
    }

    private static boolean mayShow(JavaClass type, JavaMember member) {
        return type.isPrimitive()
                || type.getPackageName().startsWith("java.")
                || (PRODUCT.contain(type.getName()) && isApi(PRODUCT.get(type.getName())))
                || (type.getPackageName().startsWith("org.junit.")
                        && module(member.getOwner()).equals("cvs-testkit"));
    }

    private static String module(JavaClass type) {
        return type.getSource().orElseThrow().getUri().toString().replaceFirst("^.*/([^/]+)/target/.*$", "$1");
    }
}
