import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Our side of fan_out.py: keeps its connections, and answers each request on standard input with one line. */
public final class FanOutDriver {
    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Orchestrator cluster = Orchestrator.open(Cluster.read(Path.of(args[0])))) {
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                System.out.println(answer(cluster, line.split("\t", -1)));
            }
        }
    }

    private static String answer(Orchestrator cluster, String[] request) {
        return switch (request[0]) {
            case "probe" -> outputBytes(cluster.exec(Command.probe(request[1])));
            case "exec" -> outputBytes(cluster.exec(Command.of(request[1])));
            case "upload" -> outputBytes(cluster.upload(Path.of(request[1]), request[2]));
            default -> footprint();
        };
    }

    private static String outputBytes(List<ExecResult> results) {
        for (ExecResult result : results) {
            if (!result.succeeded()) {
                throw new IllegalStateException(result.node() + " " + result.explain());
            }
        }
        return Long.toString(
                results.stream().mapToLong(result -> result.stdout().length()).sum());
    }

    private static String footprint() {
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20;
        return ManagementFactory.getThreadMXBean().getPeakThreadCount() + " threads at most, " + heap + " MB live";
    }
}
