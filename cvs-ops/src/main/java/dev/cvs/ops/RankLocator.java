package dev.cvs.ops;

import static dev.cvs.jobs.internal.KeywordMatcher.Rule.rule;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import dev.cvs.internal.shared.LogSources;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.jobs.internal.failure.FailureOrigin;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Works out on which node a rank or a task ran. */
final class RankLocator {
    /** What a line may tell. */
    enum Clue {
        /** Group 1 is a host, and group 2 its tasks. */
        TASKS,
        /** Group 1 is a host, and group 2 one of its ranks. */
        HOST_AND_RANK,
        /** Group 1 is a rank, and group 2 its host. */
        RANK_AND_HOST,
        /** Group 1 is the host that writes this. */
        HOST,
        /** In torchrun's summary, after the host: group 1 is a rank, and group 2 its number within the node. */
        LOCAL_RANK,
        /** A launcher that spans the nodes writes here. */
        LAUNCHER
    }

    static final ImmutableList<KeywordMatcher.Rule<Enum<?>>> RULES = ImmutableList.of(
            rule(Clue.TASKS, "srun: error: ", "srun: error: ([\\w.-]+): tasks? ([-,\\d]+):"),
            rule(Clue.LAUNCHER, "srun: "),
            rule(Clue.LAUNCHER, "mpirun "),
            rule(
                    Clue.HOST_AND_RANK,
                    " nranks ",
                    "([\\w.-]+):\\d+:\\d+ \\[\\d+] NCCL INFO (?:ncclCommInitRank(?:Config)? )?comm \\S+ rank (\\d{1,7}) nranks (\\d{1,7}) .*Init COMPLETE"),
            rule(Clue.RANK_AND_HOST, " device ", "Rank +(\\d{1,7}) (?:Group +0 )?Pid +\\d+ on +([\\w.-]+) device"),
            rule(Clue.HOST, "host      : ", "host {6}: ([\\w.-]+)"),
            rule(Clue.HOST, "Bootstrap", "([\\w.-]+):\\d+:\\d+ \\[\\d+] NCCL INFO Bootstrap"),
            rule(Clue.LOCAL_RANK, "(local_rank: ", "rank {6}: (\\d{1,7}) \\(local_rank: (\\d{1,3})\\)"));

    private static final Pattern RANGE = Pattern.compile("(\\d{1,7})(?:-(\\d{1,7}))?");
    private static final Pattern TASK = Pattern.compile("(\\d{1,7})|\\[[\\w@.-]+,(\\d{1,7})]");
    private static final Pattern POD = Pattern.compile("\\[pod/([\\w.-]+)");
    private static final Pattern NO_LOG =
            Pattern.compile("\\.(?:sh|sbatch|slurm|py|ya?ml|toml|json|xml|html|md|csv|prom|conf|cfg)$");
    private static final Pattern PROGRAM = Pattern.compile(
            "(?:pre)?train(?:ing|er)?|eval|job|run|main|setup|output|errors?|debug|launch(?:er)?|nohup|slurm");
    private static final String KIND_OF_FILE =
            "(?i:dmesg|kern(?:el)?|journal|syslog|messages|stdout|stderr|log|txt|out|err|gz)";

    private final RangeMap<Integer, String> hostOfTask = TreeRangeMap.create();
    private final RangeMap<Integer, String> hostOfRank = TreeRangeMap.create();
    private final Map<Voice, String> summaryHost = new HashMap<>();
    private final Set<Path> shared = new HashSet<>();
    private final Map<Integer, String> hostInLargestGroup = new HashMap<>();
    private int largestGroup;
    private List<String> allocated = List.of();
    private boolean filesAreNodes;

    void accept(Voice voice, Clue clue, MatchResult match) {
        switch (clue) {
            case TASKS ->
                RANGE.matcher(match.group(2)).results().forEach(range -> {
                    int first = Integer.parseInt(range.group(1));
                    hostOfTask.put(
                            Range.closed(
                                    first,
                                    Math.max(
                                            first,
                                            Integer.parseInt(requireNonNullElse(range.group(2), range.group(1))))),
                            match.group(1));
                });
            case HOST_AND_RANK ->
                inCommunicator(match.group(1), Integer.parseInt(match.group(2)), Integer.parseInt(match.group(3)));
            case RANK_AND_HOST -> hostOfRank.put(Range.singleton(Integer.valueOf(match.group(1))), match.group(2));
            case HOST -> {
                summaryHost.put(voice, match.group(1));
                if (voice.hosts.size() < 2) {
                    voice.hosts.add(match.group(1));
                }
            }
            case LOCAL_RANK ->
                Optional.ofNullable(summaryHost.remove(voice)).ifPresent(host -> {
                    int rank = Integer.parseInt(match.group(1));
                    hostOfRank.put(Range.closed(rank - Integer.parseInt(match.group(2)), rank), host);
                });
            case LAUNCHER -> shared.add(voice.file);
        }
    }

    /** Each communicator counts its ranks from 0, and only one of all ranks counts them as the job does. */
    private void inCommunicator(String host, int rank, int size) {
        if (size > largestGroup) {
            largestGroup = size;
            hostInLargestGroup.clear();
        }
        if (size == largestGroup) {
            hostInLargestGroup.merge(rank, host, (one, other) -> one.equals(other) ? one : "");
        }
    }

    /** Takes what is known once all is read. */
    void finish(Collection<Voice> voices, List<String> nodes) {
        allocated = nodes;
        voices.stream()
                .filter(voice -> !voice.label.isEmpty() && task(voice).isPresent())
                .forEach(voice -> shared.add(voice.file));
        filesAreNodes = voices.stream()
                        .map(voice -> voice.file)
                        .filter(file -> !shared.contains(file) && mayNameANode(file))
                        .map(RankLocator::nameOf)
                        .distinct()
                        .count()
                > 1;
        if (!hostInLargestGroup.containsValue("")) {
            hostInLargestGroup.forEach((rank, host) -> hostOfRank.put(Range.singleton(rank), host));
        }
        // With one task on each node, Slurm deals them out in order.
        Set<Integer> tasks =
                voices.stream().flatMap(voice -> task(voice).stream()).collect(toSet());
        if (tasks.equals(IntStream.range(0, nodes.size()).boxed().collect(toSet()))) {
            tasks.stream()
                    .filter(task -> hostOfTask.get(task) == null)
                    .forEach(task -> hostOfTask.put(Range.singleton(task), nodes.get(task)));
        }
        for (Voice voice : voices) {
            hostOf(voice)
                    .ifPresent(host -> voice.signs()
                            .forEach(sign -> sign.origin().rank().stream()
                                    .filter(rank -> hostOfRank.get(rank) == null)
                                    .forEach(rank -> hostOfRank.put(Range.singleton(rank), host))));
        }
    }

    /** What the log or the scheduler says; else the label of the lines; else the name of their file. */
    Actor of(Voice voice, FailureOrigin origin) {
        Optional<Integer> rank = origin.rank().stream().boxed().findAny();
        return origin.host()
                .or(() -> hostOf(voice))
                .or(() -> rank.map(hostOfRank::get))
                .map(host -> Actor.ofNode(asAllocated(host), origin.rank()))
                .orElseGet(() -> new Actor(
                        task(voice)
                                .map(task -> "task " + task)
                                .or(() -> rank.map(own -> "rank " + own))
                                .orElse(""),
                        Optional.empty(),
                        origin.rank()));
    }

    Actor ofRank(int rank) {
        return Optional.ofNullable(hostOfRank.get(rank))
                .map(host -> Actor.ofNode(asAllocated(host), OptionalInt.of(rank)))
                .orElseGet(() -> new Actor("rank " + rank, Optional.empty(), OptionalInt.of(rank)));
    }

    private Optional<String> hostOf(Voice voice) {
        boolean own =
                !voice.label.isEmpty() || (filesAreNodes && !shared.contains(voice.file) && mayNameANode(voice.file));
        Matcher pod = POD.matcher(voice.label);
        return task(voice)
                .map(hostOfTask::get)
                .or(() -> voice.hosts.stream()
                        .filter(unused -> own && voice.hosts.size() == 1)
                        .findAny())
                .or(() -> LogSources.hostIn(voice.label))
                .or(() -> pod.lookingAt() ? Optional.of(pod.group(1)) : Optional.empty())
                .or(() -> Optional.of(nameOf(voice.file))
                        .filter(unused -> own && voice.label.isEmpty() && voice.hosts.isEmpty())
                        .filter(name -> allocated.isEmpty() || allocated.contains(asAllocated(name))));
    }

    /** A log may have the full name, and a file's name may have more. */
    String asAllocated(String host) {
        if (allocated.contains(host)) {
            return host;
        }
        return Splitter.onPattern("[._]|(?<=\\d)-")
                .splitToStream(host)
                .filter(allocated::contains)
                .findFirst()
                .orElse(host);
    }

    private static Optional<Integer> task(Voice voice) {
        Matcher task = TASK.matcher(voice.label);
        return task.matches()
                ? Optional.of(Integer.valueOf(requireNonNullElse(task.group(1), task.group(2))))
                : Optional.empty();
    }

    /** A folder also holds scripts and settings, and logs that are named after their program. */
    private static boolean mayNameANode(Path file) {
        return !NO_LOG.matcher(String.valueOf(file.getFileName())).find()
                && !PROGRAM.matcher(nameOf(file)).matches();
    }

    /** Without the words for the kind of file. If there is nothing else, its folder names it. */
    static String nameOf(Path file) {
        String name = String.valueOf(file.getFileName())
                .replaceAll("(?:(?:^|[._-])" + KIND_OF_FILE + ")+$|^" + KIND_OF_FILE + "[._-]", "");
        return name.isEmpty()
                ? String.valueOf(
                        file.toAbsolutePath().normalize().resolveSibling("").getFileName())
                : name;
    }
}
