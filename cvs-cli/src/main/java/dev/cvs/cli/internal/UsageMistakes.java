package dev.cvs.cli.internal;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import dev.cvs.cli.internal.vet.VetCommand;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.internal.shared.Suggestions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Says what is wrong with a command line, in the user's words where the parser has its own. */
final class UsageMistakes {
    private static final Pattern CHOICES =
            Pattern.compile("expected one of \\[(.*)] \\(case-insensitive\\) but was ('.*')");

    private UsageMistakes() {}

    static int report(Terminal terminal, CommandLine.ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        Optional<String> stray =
                mistake instanceof CommandLine.UnmatchedArgumentException unmatched && !unmatched.isUnknownOption()
                        ? unmatched.getUnmatched().stream().findFirst()
                        : Optional.empty();
        terminal.err()
                .println(stray.map(word -> stray(word, command))
                        .orElseGet(() -> reworded(String.valueOf(mistake.getMessage()))));
        if (command.getCommand() instanceof VetCommand vet) {
            vet.forgetLists();
        }
        if (command.getParent() == null && !(mistake instanceof CommandLine.UnmatchedArgumentException)) {
            command.usage(terminal.err());
            return ExitCode.USAGE;
        }
        if (stray.isEmpty()) {
            CommandLine.UnmatchedArgumentException.printSuggestions(mistake, terminal.err());
        }
        terminal.err().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static String stray(String word, CommandLine command) {
        if (command.getParent() == null) {
            return Suggestions.unknown(
                    "command", word, Sets.union(command.getSubcommands().keySet(), Set.of("--version")));
        }
        boolean mayBeACluster =
                command.getCommandSpec().findOption("--cluster") != null && Files.isRegularFile(Path.of(word));
        return "unexpected argument '" + word + "'" + (mayBeACluster ? "; a cluster file is given with --cluster" : "");
    }

    private static String reworded(String message) {
        return CHOICES.matcher(message.replace("is not an int", "is not a whole number")
                        .replace("option option", "option"))
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(2) + " is not one of " + Ascii.toLowerCase(found.group(1))));
    }
}
