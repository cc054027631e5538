package dev.cvs.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import dev.cvs.Secret;
import dev.cvs.internal.TextFiles;
import java.nio.file.Path;
import java.util.Optional;

/** Where a secret is kept, for those who keep it out of the file: a variable of the runner, or a file on it. */
record SecretSource(Optional<String> env, Optional<Path> file) {
    SecretSource {
        checkArgument(env.isPresent() != file.isPresent(), "give one of 'env' and 'file'");
    }

    Secret read() {
        if (file.isPresent()) {
            return Secret.parse(CharMatcher.anyOf("\r\n").trimTrailingFrom(TextFiles.read(file.get())));
        }
        String value = System.getenv(env.orElseThrow());
        if (value == null) {
            throw new IllegalArgumentException("the environment variable " + env.orElseThrow() + " is not set");
        }
        return Secret.parse(value);
    }
}
