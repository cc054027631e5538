package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.cvs.CancelledException;
import dev.cvs.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * OpenSSH's client configuration, which sshj does not read.
 *
 * <p>{@code Host}, {@code Include} and the plain {@code Match} criteria are evaluated here, because running {@code ssh
 * -G} costs seconds for a thousand hosts. For anything else, such as {@code Match exec}, ssh itself is asked.
 */
final class SshConfig {
    private static final int MAX_INCLUDES = 16;
    private static final ImmutableSet<String> CRITERIA = ImmutableSet.of("host", "originalhost", "user", "localuser");

    /** An option, or an {@code Include} with the lines that it stands for. */
    private record Line(SshOptions.Option option, List<Line> included) {}

    private final Optional<Path> explicit;
    private final LocalAccount account;
    private final List<List<Line>> files = new ArrayList<>();
    private boolean needsSsh;

    private SshConfig(Optional<Path> explicit, LocalAccount account) {
        this.explicit = explicit;
        this.account = account;
    }

    static SshConfig read(Optional<Path> explicit, LocalAccount account) {
        SshConfig config = new SshConfig(explicit, account);
        Path own = account.home().resolve(".ssh");
        if (explicit.isPresent() && !Files.isReadable(explicit.get())) {
            throw new ConfigException("ssh_config: " + explicit.get() + " cannot be read");
        }
        config.files.add(config.parse(explicit.orElse(own.resolve("config")), own, 0));
        if (explicit.isEmpty()) {
            config.files.add(config.parse(account.systemFolder().resolve("ssh_config"), account.systemFolder(), 0));
        }
        return config;
    }

    SshOptions optionsFor(String alias, Optional<String> user) {
        SshOptions options = new SshOptions();
        if (needsSsh) {
            askSsh(alias, user)
                    .lines()
                    .flatMap(line -> SshOptions.Option.parse(line).stream())
                    .forEach(options::add);
        } else {
            files.forEach(lines -> apply(lines, alias, user, options));
        }
        return options;
    }

    private void apply(List<Line> lines, String alias, Optional<String> user, SshOptions options) {
        boolean active = true;
        for (Line line : lines) {
            List<String> words = line.option().words();
            switch (line.option().keyword()) {
                case "host" -> active = HostPatterns.match(words, alias);
                case "match" -> active = matches(words, alias, user, options);
                default -> {
                    if (active) {
                        options.add(line.option());
                        apply(line.included(), alias, user, options);
                    }
                }
            }
        }
    }

    private boolean matches(List<String> words, String alias, Optional<String> user, SshOptions soFar) {
        for (int i = 0; i + 1 < words.size() && !matchesAll(words); i += 2) {
            String criterion = Ascii.toLowerCase(words.get(i));
            String subject = switch (criterion.replace("!", "")) {
                case "host" -> soFar.first("hostname").orElse(alias).replace("%h", alias);
                case "originalhost" -> alias;
                case "user" -> user.or(() -> soFar.first("user")).orElse(account.name());
                default -> account.name();
            };
            if (HostPatterns.match(Splitter.on(',').splitToList(words.get(i + 1)), subject)
                    == criterion.startsWith("!")) {
                return false;
            }
        }
        return true;
    }

    // Red Hat's system file has "Match final all", and it sets nothing that a second pass would change for us.
    private static boolean matchesAll(List<String> words) {
        return Ascii.toLowerCase(String.join(" ", words)).matches("(final )?all");
    }

    private static boolean isPlainMatch(List<String> words) {
        return matchesAll(words)
                || (words.size() % 2 == 0
                        && IntStream.range(0, words.size() / 2)
                                .allMatch(i -> CRITERIA.contains(
                                        Ascii.toLowerCase(words.get(2 * i)).replace("!", ""))));
    }

    private List<Line> parse(Path file, Path includeFolder, int depth) {
        if (depth > MAX_INCLUDES) {
            throw new ConfigException(file + ": Include is nested more than " + MAX_INCLUDES + " levels deep");
        }
        List<Line> lines = new ArrayList<>();
        for (String text : LocalFiles.linesOf(file)) {
            SshOptions.Option.parse(text).ifPresent(option -> {
                needsSsh |= option.keyword().equals("match") && !isPlainMatch(option.words());
                needsSsh |= option.keyword().equals("canonicalizehostname")
                        && !option.words().get(0).equalsIgnoreCase("no");
                if (!option.keyword().equals("include")) {
                    lines.add(new Line(option, List.of()));
                    return;
                }
                for (String glob : option.words()) {
                    LocalFiles.glob(includeFolder.resolve(account.expandHome(glob)))
                            .forEach(
                                    included -> lines.add(new Line(option, parse(included, includeFolder, depth + 1))));
                }
            });
        }
        return lines;
    }

    private String askSsh(String alias, Optional<String> user) {
        List<String> command = new ArrayList<>(List.of("ssh", "-G", "-T"));
        Path own = account.home().resolve(".ssh/config");
        // ssh takes the home folder from the password database, not from $HOME.
        boolean otherHome = !account.home().toString().equals(System.getProperty("user.home")) && Files.exists(own);
        explicit.or(() -> otherHome ? Optional.of(own) : Optional.empty())
                .ifPresent(file -> command.addAll(List.of("-F", file.toString())));
        user.ifPresent(name -> command.addAll(List.of("-l", name)));
        command.addAll(List.of("--", alias));
        try {
            Process ssh = new ProcessBuilder(command).redirectErrorStream(true).start();
            ssh.getOutputStream().close();
            // Its few kilobytes fit in the pipe, so it can end before they are read.
            if (!ssh.waitFor(30, TimeUnit.SECONDS)) {
                ssh.destroyForcibly();
                throw new ConfigException(
                        "ssh -G " + alias + " did not finish; check the Match exec lines of the SSH configuration");
            }
            String output = new String(ssh.getInputStream().readAllBytes(), UTF_8);
            if (ssh.exitValue() != 0) {
                throw new ConfigException("ssh -G " + alias + " failed: " + output.strip());
            }
            return output;
        } catch (IOException e) {
            throw new ConfigException("the SSH configuration needs the ssh program to be evaluated: " + e.getMessage());
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        }
    }
}
