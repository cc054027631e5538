package dev.cvs.cli.internal;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.cvs.cluster.Orchestrator;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The dependency rules, over every module at once. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.cvs");
    /** Each opens, reads or runs something from the API, and so calls the layers above it. So does every job type's factory. */
    private static final Set<String> ENTRY_POINTS = Set.of(
            "Plugins",
            "ConfigFiles",
            "NodeSurvey",
            "Diagnoses",
            "Cluster",
            "Container",
            "Orchestrator",
            "Transport",
            "Translation",
            "Suite",
            "SuiteRunner",
            "RunStatus",
            "LogVerifier",
            "History",
            "Comparison");

    private static final Set<Class<?>> MUTABLE = Set.of(
            Collection.class,
            Map.class,
            Multimap.class,
            AtomicReference.class,
            AtomicInteger.class,
            AtomicLong.class,
            AtomicBoolean.class,
            Appendable.class,
            BitSet.class);

    @Test
    void aModuleUsesOnlyThoseBelowItAndOnlyWhatTheyShare() {
        assertThat(PRODUCT.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
                .filteredOn(use -> PRODUCT.contain(use.getTargetClass().getName()))
                .filteredOn(use -> !module(use.getOriginClass()).equals(module(use.getTargetClass())))
                .isNotEmpty()
                .filteredOn(use -> rank(use.getOriginClass()) <= rank(use.getTargetClass()) || !isShared(use))
                .isEmpty();
    }

    @Test
    void packagesHaveNoCycles() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        return SliceIdentifier.of(slice(type));
                    }

                    @Override
                    public String getDescription() {
                        return "packages";
                    }
                })
                .should()
                .beFreeOfCycles()
                .ignoreDependency(describe("entry points", ArchitectureTest::isEntryPoint), alwaysTrue())
                .check(PRODUCT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ", result, cluster, backend|internal.(cluster|container|local), job|translate|internal.judge, suite|internal.config, internal.(engine|journal|locate)",
                "training, training.internal.plan, training.internal.read, training.internal.run",
                "inference, inference.internal.plan, inference.internal.read, inference.internal.(load|serve)",
                "rccl, rccl.internal.read, rccl.internal.run"
            })
    void layersUseOnlyThoseBefore(String lowestFirst) {
        List<String> layers = List.of(lowestFirst.split(", "));
        ToIntFunction<JavaClass> layer = type -> Iterables.indexOf(layers, slice(type)::matches);

        assertThat(PRODUCT.stream().map(layer::applyAsInt)).contains(0, layers.size() - 1);
        assertThat(PRODUCT.stream()
                        .filter(type -> layer.applyAsInt(type) >= 0 && !isEntryPoint(type))
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
                .filteredOn(use -> layer.applyAsInt(use.getTargetClass()) > layer.applyAsInt(use.getOriginClass()))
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
        assertThat(PRODUCT.stream().flatMap(type -> type.getFields().stream()))
                .filteredOn(field -> field.getModifiers().contains(JavaModifier.STATIC)
                        && !field.getModifiers().contains(JavaModifier.SYNTHETIC)
                        && !field.getOwner().getSimpleName().startsWith("Jte"))
                .filteredOn(field -> MUTABLE.stream().anyMatch(field.getRawType()::isAssignableTo))
                .isNotEmpty()
                .filteredOn(field -> !field.getRawType().getSimpleName().startsWith("Immutable"))
                // The runs that a shutdown of the JVM must wait for.
                .extracting(JavaMember::getFullName)
                .containsExactly("dev.cvs.internal.engine.ShutdownGuard.RUNS");
    }

    private static int rank(JavaClass type) {
        int rank = List.of("cvs-core", "cvs-jobs-common", "the others", "cvs-ops", "cvs-cli")
                .indexOf(module(type));
        return rank < 0 ? 2 : rank;
    }

    /** The schemas describe the very classes that the core's readers fill. */
    private static boolean isShared(Dependency use) {
        String target = use.getTargetClass().getPackageName();
        return !target.contains(".internal")
                || target.endsWith(".internal.shared")
                || (target.startsWith("dev.cvs.jobs.")
                        && module(use.getOriginClass()).matches("cvs-(jobs-.*|ops)"))
                || (target.matches("dev.cvs.internal.(config|tree)")
                        && use.getOriginClass().getPackageName().endsWith(".schema"));
    }

    /** A package, except that the core's values count as one, and so does a job module's configuration with its rules. */
    private static String slice(JavaClass type) {
        return switch (topLevelName(type)) {
            case "Percent" -> "";
            case "Workload", "GroupJudge", "SeparateJudges", "LogSources", "LogFileReader" -> "job";
            case "MeasurementIndex", "RetestFacts", "RunPaths", "PartDetails" -> "result";
            case "Simulation", "ConfigFiles" -> "suite";
            default ->
                type.getPackageName()
                        .replaceFirst("^dev\\.cvs\\.?", "")
                        .replaceFirst("^(log|internal|internal\\.shared)$|\\.internal\\.(config|shared)$", "");
        };
    }

    private static boolean isEntryPoint(JavaClass type) {
        String name = topLevelName(type);
        return ENTRY_POINTS.contains(name.replaceFirst("^Immutable", ""))
                || (name.endsWith("JobFactory") && !type.getPackageName().equals("dev.cvs.job"));
    }

    private static String topLevelName(JavaClass type) {
        return type.getName().replaceAll("^.*\\.|\\$.*", "");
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
