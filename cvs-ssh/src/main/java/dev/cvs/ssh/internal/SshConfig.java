package dev.cvs.ssh.internal;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.cvs.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * OpenSSH's client configuration, which sshj does not read.
 *
 * <p>{@code Host}, {@code Include} and the plain {@code Match} criteria are evaluated here, because running {@code ssh
 * -G} costs seconds for a thousand hosts. For anything else, such as {@code Match exec}, ssh itself is asked. It is also asked
 * about the first host in any case, so that a configuration which it refuses is refused here.
 */
final class SshConfig {
    private static final int MAX_INCLUDES = 16;
    private static final ImmutableSet<String> CRITERIA = ImmutableSet.of("host", "originalhost", "user", "localuser");

    /** An option, or an {@code Include} with the lines that it stands for. */
    private record Line(SshOptions.Option option, List<Line> included) {}

    /** {@code Match final} has ssh read the files once more, with the real name of the host in the place of its alias. */
    private record Pass(String alias, String host, Optional<String> user, boolean isFinal) {}

    private final Optional<Path> explicit;
    private final LocalAccount account;
    private final List<List<Line>> files = new ArrayList<>();
    private boolean needsSsh;
    private boolean hasFinalPass;
    private boolean accepted;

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

    SshOptions optionsFor(String alias, Optional<String> user, OptionalInt port) {
        SshOptions options = new SshOptions();
        if (needsSsh || !(accepted || files.stream().allMatch(List::isEmpty))) {
            List<String> answer = askSsh(alias, user, port);
            accepted = true;
            if (needsSsh) {
                answer.stream()
                        .flatMap(line -> SshOptions.Option.parse(line).stream())
                        .forEach(options::add);
                return options;
            }
        }
        files.forEach(lines -> apply(lines, new Pass(alias, alias, user, false), options));
        if (hasFinalPass) {
            String host =
                    Ascii.toLowerCase(options.first("hostname").orElse(alias).replace("%h", alias));
            options.add(new SshOptions.Option("hostname", List.of(host)));
            files.forEach(lines -> apply(lines, new Pass(alias, host, user, true), options));
        }
        return options;
    }

    private void apply(List<Line> lines, Pass pass, SshOptions options) {
        boolean active = true;
        for (Line line : lines) {
            List<String> words = line.option().words();
            switch (line.option().keyword()) {
                case "host" -> active = HostPatterns.match(words, pass.host);
                case "match" -> active = matches(words, pass, options);
                default -> {
                    if (active) {
                        options.add(line.option());
                        apply(line.included(), pass, options);
                    }
                }
            }
        }
    }

    private boolean matches(List<String> words, Pass pass, SshOptions soFar) {
        if (matchesAll(words)) {
            return words.size() == 1 || pass.isFinal;
        }
        for (int i = 0; i + 1 < words.size(); i += 2) {
            String criterion = Ascii.toLowerCase(words.get(i));
            String subject = switch (criterion.replace("!", "")) {
                case "host" -> soFar.first("hostname").orElse(pass.alias).replace("%h", pass.alias);
                case "originalhost" -> pass.alias;
                case "user" -> pass.user.or(() -> soFar.first("user")).orElse(account.name());
                default -> account.name();
            };
            UnaryOperator<String> fold = criterion.endsWith("host") ? Ascii::toLowerCase : UnaryOperator.identity();
            if (HostPatterns.match(Splitter.on(',').splitToList(fold.apply(words.get(i + 1))), fold.apply(subject))
                    == criterion.startsWith("!")) {
                return false;
            }
        }
        return true;
    }

    // Red Hat's system file has "Match final all", so that must not cost a call of ssh for each host.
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
                hasFinalPass |= option.keyword().equals("match")
                        && option.words().get(0).equalsIgnoreCase("final");
                needsSsh |= option.keyword().equals("userknownhostsfile")
                        && String.join(" ", option.words()).matches(".*%[CijLl].*");
                needsSsh |= option.keyword().equals("include")
                        && String.join(" ", option.words()).matches(".*[%$].*");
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

    private List<String> askSsh(String alias, Optional<String> user, OptionalInt port) {
        List<String> command = new ArrayList<>(List.of("ssh", "-G", "-T"));
        Path own = account.home().resolve(".ssh/config");
        // ssh takes the home folder from the password database, not from $HOME.
        boolean otherHome = !account.home().toString().equals(System.getProperty("user.home")) && Files.exists(own);
        explicit.or(() -> otherHome ? Optional.of(own) : Optional.empty())
                .ifPresent(file -> command.addAll(List.of("-F", file.toString())));
        user.ifPresent(name -> command.addAll(List.of("-l", name)));
        port.ifPresent(number -> command.addAll(List.of("-p", Integer.toString(number))));
        command.addAll(List.of("--", alias));
        try {
            OpenSshTools.Answer answer = OpenSshTools.ask(command, "");
            if (answer.exitCode() != 0) {
                throw new ConfigException("ssh -G " + alias + " failed: " + answer.errors());
            }
            return answer.output().lines().toList();
        } catch (IOException e) {
            if (needsSsh) {
                throw new ConfigException(
                        "the SSH configuration needs the ssh program to be evaluated: " + e.getMessage());
            }
            return List.of();
        }
    }
}
