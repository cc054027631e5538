package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.Shell;
import dev.cvs.cli.internal.view.ExitCode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The completion script and the archive's launcher, in a real bash. */
class ShellScriptsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "sub, submit",
        "run --dry, --dry-run",
        "init vl, vllm",
        "list rc, rccl",
        "verify prim, primus",
        "schema c, cluster"
    })
    void completes(String typed, String offered) throws Exception {
        Cli.file(folder, "completion", Cli.run("completion").out());

        Cli bash = bash("source ./completion; COMP_LINE='cvs " + typed + "'; COMP_WORDS=($COMP_LINE);"
                + " COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_cvs 2>/dev/null; echo ${COMPREPLY[*]}");

        assertThat(bash.out()).isEqualTo(offered + "\n");
    }

    @Test
    void putsPlugInsOnTheClassPath() throws Exception {
        Cli cvs = launch(
                "17.0.2",
                "mkdir 'my jars'; touch home/plugins/a.jar b.jar 'my jars'/{c.jar,d.txt}; CVS_PLUGINS='b.jar::my jars'");
        Path home = folder.toRealPath().resolve("home");

        assertThat(cvs.out().lines())
                .endsWith(
                        "-cp",
                        home + "/lib/cvs.jar:" + home + "/plugins/a.jar:b.jar:my jars/c.jar",
                        Main.class.getName(),
                        "run",
                        "a b");
    }

    @Test
    void refusesAMissingPlugIn() throws Exception {
        Cli cvs = launch("25", "CVS_PLUGINS=gone.jar");

        assertThat(cvs.exitCode()).isEqualTo(ExitCode.USAGE);
        assertThat(cvs.err()).contains("gone.jar is missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8.0_402", "11.0.22"})
    void anOldJavaDoesNotLookLikeAFaultyNode(String version) throws Exception {
        Cli cvs = launch(version, "");

        assertThat(cvs.exitCode()).isEqualTo(ExitCode.ERROR);
        assertThat(cvs.err()).contains("Java 17 or newer is needed", version);
    }

    @Test
    void namesADamagedJar() {
        Path jar = Cli.file(folder, "cut.jar", "PK");

        assertThat(PluginJars.damaged(System.getProperty("java.class.path") + ":" + jar))
                .singleElement()
                .asString()
                .contains(jar.toString());
    }

    /** Java is a script that prints its arguments. */
    private Cli launch(String javaVersion, String before) throws Exception {
        return bash("cp -r "
                + Shell.quote(Cli.ROOT.resolve("cvs-cli/src/main/archive").toString()) + " home\n"
                + "touch home/lib/cvs.jar; ln -s home/bin/cvs cvs; mkdir -p jre/bin; unset CVS_PLUGINS\n"
                + "echo 'printf \"%s\\n\" \"$@\"' >jre/bin/java; chmod +x jre/bin/java\n"
                + "echo 'JAVA_VERSION=\"" + javaVersion + "\"' >jre/release\n"
                + before + " JAVA_HOME=$PWD/jre ./cvs run 'a b'");
    }

    private Cli bash(String script) throws Exception {
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        int code = new ProcessBuilder("bash", "-c", script)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start()
                .waitFor();
        return new Cli(code, Files.readString(out), Files.readString(err));
    }
}
