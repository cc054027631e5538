package dev.cvs.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import dev.cvs.Secret;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.internal.tree.Tree;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Where a secret is kept, for those who keep it out of the file: a variable of the runner, or a file on it. */
public record SecretSource(Optional<String> env, Optional<Path> file) {
    private static final int MAX_BYTES = 64 << 10;

    public SecretSource {
        checkArgument(env.isPresent() != file.isPresent(), "give one of 'env' and 'file'");
    }

    /** Any other key is more likely a password in braces than a slip, so it must not be repeated. */
    static boolean describedBy(Tree.Mapping mapping) {
        return Set.of("env", "file").containsAll(mapping.entries().keySet());
    }

    Secret read() {
        if (file.isPresent()) {
            return Secret.parse(CharMatcher.anyOf("\r\n").trimTrailingFrom(TextFiles.read(file.get(), MAX_BYTES)));
        }
        String value = System.getenv(env.orElseThrow());
        if (value == null) {
            throw new IllegalArgumentException("the environment variable " + env.orElseThrow() + " is not set");
        }
        return Secret.parse(value);
    }
}
