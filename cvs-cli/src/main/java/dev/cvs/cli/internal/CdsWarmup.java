package dev.cvs.cli.internal;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.SecretKeySpec;

/** Loads the classes that the commands use, so that the launcher can put them in a class-data archive. */
final class CdsWarmup {
    private static final Pattern SSH_CLASS = Pattern.compile("(dev/cvs|net/schmizz|com/hierynomus/sshj)/.*\\.class");

    private static final String SUITE = """
            jobs:
              - type: command
                config: {run: echo t $CVS_NODE_RANK, metrics: {name: t, pattern: t (.)}}
                thresholds: {metric: t, max: 0}
            """;

    private CdsWarmup() {}

    /** Runs a small suite on this machine, in a temporary folder. */
    public static void main(String[] args) throws IOException, GeneralSecurityException {
        Path folder = Files.createTempDirectory("cvs-rehearsal");
        try {
            Path cluster = Files.writeString(folder.resolve("cluster.yaml"), "orchestrator: local\nnodes: n[1-2]\n");
            Path suite = Files.writeString(folder.resolve("suite.yaml"), SUITE);
            PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
            Terminal terminal = new Terminal(nowhere, nowhere, false, 0);
            CvsCommand.execute(terminal, Plugins.load(), "exec", "--cluster", cluster.toString(), "echo");
            CvsCommand.execute(
                    terminal,
                    Plugins.load(),
                    "run",
                    suite.toString(),
                    "--cluster",
                    cluster.toString(),
                    "--out",
                    folder.resolve("run").toString());
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        loadSshClasses();
    }

    /** There is no server to talk to, so these are loaded by name, and the JDK's cryptography by using it. */
    private static void loadSshClasses() throws IOException, GeneralSecurityException {
        try (ZipFile jar = new ZipFile(System.getProperty("java.class.path"))) {
            jar.stream()
                    .map(ZipEntry::getName)
                    .filter(SSH_CLASS.asMatchPredicate())
                    .forEach(CdsWarmup::load);
        }
        KeyPair identity = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        Signature signature = Signature.getInstance("Ed25519");
        signature.initSign(identity.getPrivate());
        KeyPair share = KeyPairGenerator.getInstance("X25519").generateKeyPair();
        KeyAgreement agreement = KeyAgreement.getInstance("X25519");
        agreement.init(share.getPrivate());
        agreement.doPhase(share.getPublic(), true);
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(agreement.generateSecret(), "AES"));
        cipher.doFinal(signature.sign());
    }

    private static void load(String entry) {
        try {
            Class.forName(entry.replace(".class", "").replace('/', '.'), false, CdsWarmup.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError ignored) {
            // It needs an optional library, so no command will load it either.
        }
    }
}
