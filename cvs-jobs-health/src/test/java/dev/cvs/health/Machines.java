package dev.cvs.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.Plugins;
import dev.cvs.Shell;
import dev.cvs.internal.shared.HostList;
import dev.cvs.job.Watcher;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * Nodes on which the real probes run in real bash. Each has a {@code /sys} and {@code /proc} of its own, made of plain
 * files, and stand-ins for the vendors' tools.
 */
final class Machines {
    private static final List<String> UTILITIES = List.of("cat", "grep", "awk", "sleep");

    final FakeOrchestrator cluster;
    private final Path folder;
    private final Map<String, String> env = new HashMap<>();

    Machines(Path folder, String hostList) {
        this.folder = folder;

        cluster = FakeOrchestrator.of(hostList).reply(command -> true, this::execute);
        file(hostList, "etc/os-release", "NAME=Plan\nPRETTY_NAME=\"Plan 9.1 LTS\"");
        file(hostList, "proc/sys/kernel/osrelease", "6.8.0-60-generic");
        file(hostList, "proc/sys/kernel/random/boot_id", "first");
        file(hostList, "proc/cmdline", "ro iommu=pt");
        file(hostList, "proc/uptime", "9000.00 1.00");
        file(hostList, "proc/meminfo", "MemTotal: 1056000000 kB");
        // Whatever this machine really has must not show through.
        Stream.of("nvidia-smi", "dmesg", "journalctl", "ibstat", "rdma")
                .forEach(name -> tool(hostList, name, "exit 127"));
        tool(hostList, "lspci", "exit 0");
        for (String node : HostList.expand(hostList)) {
            UTILITIES.forEach(name -> unchecked(() -> Files.createSymbolicLink(path(node, "bin/" + name), find(name))));
        }
    }

    @CanIgnoreReturnValue
    Machines env(String name, String value) {
        env.put(name, value);
        return this;
    }

    @CanIgnoreReturnValue
    Machines file(String hostList, String path, String text) {
        for (String node : HostList.expand(hostList)) {
            Path file = path(node, path);
            unchecked(() -> Files.createDirectories(file.getParent()));
            // It may be a link to one of this machine's programs.
            unchecked(() -> Files.deleteIfExists(file));
            unchecked(() -> Files.writeString(file, text + "\n"));
        }
        return this;
    }

    @CanIgnoreReturnValue
    Machines tool(String hostList, String name, String script) {
        file(hostList, "bin/" + name, "#!" + find("bash") + "\n" + script);
        HostList.expand(hostList)
                .forEach(node -> path(node, "bin/" + name).toFile().setExecutable(true));
        return this;
    }

    @CanIgnoreReturnValue
    Machines printing(String hostList, String name, String output) {
        return tool(hostList, name, "printf %s " + Shell.quote(output));
    }

    @CanIgnoreReturnValue
    Machines port(String hostList, String device, String state, int rate) {
        String port = "sys/class/infiniband/" + device + "/ports/1/";
        return file(hostList, port + "state", state.equals("ACTIVE") ? "4: ACTIVE" : "1: " + state)
                .file(hostList, port + "phys_state", state.equals("ACTIVE") ? "5: LinkUp" : "2: Polling")
                .file(hostList, port + "rate", rate + " Gb/sec (4X NDR)")
                .file(hostList, port + "link_layer", "Ethernet")
                .file(hostList, port + "gids/3", "0000:0000:0000:0000:0000:ffff:0a00:0001");
    }

    /** A device below the bridges that its path names, with a link of 32 GT/s x16. */
    @CanIgnoreReturnValue
    Machines pci(String hostList, String path, String kind, String vendor, String driver) {
        String folder = "sys/devices/pci0000:00/" + path;
        Map.of(
                        "class",
                        kind,
                        "vendor",
                        vendor,
                        "device",
                        "0x1",
                        "uevent",
                        driver.isEmpty() ? "PCI_CLASS=0" : "DRIVER=" + driver,
                        "max_link_speed",
                        "32.0 GT/s PCIe",
                        "current_link_speed",
                        "32.0 GT/s PCIe",
                        "max_link_width",
                        "16",
                        "current_link_width",
                        "16")
                .forEach((name, value) -> file(hostList, folder + "/" + name, value));
        for (String node : HostList.expand(hostList)) {
            Path link = path(node, "sys/bus/pci/devices/" + path.replaceFirst(".*/", ""));
            unchecked(() -> Files.createDirectories(link.getParent()));
            unchecked(() -> Files.deleteIfExists(link));
            unchecked(() -> Files.createSymbolicLink(link, path(node, folder)));
        }
        if (path.contains("/")) {
            int bus = Integer.parseInt(path.replaceFirst(".*/....:(..).*", "$1"), 16);
            file(hostList, folder.replaceFirst("/[^/]*$", "/secondary_bus_number"), String.valueOf(bus));
        }
        return this;
    }

    Path path(String node, String path) {
        return folder.resolve(node).resolve(path);
    }

    /** Runs a health job whose configuration is written as in a suite. */
    JobResult check(String config) {
        Path suite = unchecked(() ->
                Files.writeString(folder.resolve("suite.yaml"), "jobs: [{type: health, config: " + config + "}]"));
        return cluster.runner().run(Suite.read(suite)).jobs().get(0);
    }

    /** What a watcher says of a change. */
    List<String> watch(String watcher, Runnable change) {
        Watcher.Snapshot before = Plugins.load().watcher(watcher).snapshot(cluster);
        change.run();
        return lines(before.compare());
    }

    static List<String> lines(List<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.node().orElse("nobody") + " "
                        + (finding.blocks() ? finding.verdict() : "warning") + " " + finding.message())
                .toList();
    }

    static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static Path find(String program) {
        return Splitter.on(':')
                .splitToStream(System.getenv("PATH"))
                .map(bin -> Path.of(bin, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }

    private FakeReply execute(FakeCommand command) {

        Path root = folder.resolve(command.node());
        return unchecked(() -> {
            Path work = Files.createTempDirectory(root, "work");
            Path script = Files.writeString(work.resolve("script"), command.script());
            ProcessBuilder bash = new ProcessBuilder("bash", script.toString())
                    .directory(work.toFile())
                    .redirectErrorStream(true);
            bash.environment().clear();
            bash.environment()
                    .putAll(Map.of("PATH", root + "/bin", "CVS_SYSROOT", root.toString(), "ROCM_PATH", "/rocm"));
            bash.environment().put("CVS_WORK_DIR", work.toString());
            bash.environment().putAll(env);
            Process process = bash.start();
            return FakeReply.printing(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .exit(process.waitFor());
        });
    }
}
