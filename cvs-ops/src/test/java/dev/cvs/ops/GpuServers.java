package dev.cvs.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.Shell;
import dev.cvs.internal.shared.HostList;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeJob;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Simulated servers. The probes run in real bash, on a {@code /sys} of plain files and with stand-ins for the vendors' tools.
 * The jobs that put a load on them are fakes, which reach what healthy servers of the model are known to reach.
 */
final class GpuServers {
    /** What a server has. A test changes it before the server is added. */
    static final class Build {
        String model;
        String server = "Server 8G";
        int gpus = 8;
        int lanes = 16;
        int links;
        int watts;
        int memoryMib;
        int rails = 8;
        int railRate = 400;
        String nic = "0x1021";
        String board = "RAIL";
        double tflops;
        double memoryRate;
        boolean virtual;
        boolean switches;
        boolean partitioned;
        final Set<String> tools = new HashSet<>(List.of("torch", "ib_write_bw", "all_reduce_perf", "mpirun"));

        static Build of(String vendor) {
            Build build = new Build();
            boolean amd = vendor.equals("amd");
            build.model = amd ? "AMD Instinct MI300X" : "NVIDIA H100 80GB HBM3";
            build.links = amd ? 7 : 18;
            build.watts = amd ? 750 : 700;
            build.memoryMib = amd ? 196_592 : 81_559;
            build.tflops = amd ? 600 : 700;
            build.memoryRate = amd ? 3800 : 2900;
            build.tools.addAll(amd ? List.of("rvs", "TransferBench") : List.of("dcgmi"));
            return build;
        }
    }

    final FakeOrchestrator cluster;
    private final Path folder;
    private final Map<String, FakeReply> replies = new HashMap<>();
    private String model = "";

    GpuServers(Path folder, String hostList) {
        this.folder = folder;
        FakeJob links = FakeJob.ok().measure("bus_bw", 310);
        cluster = FakeOrchestrator.of(hostList)
                .reply(command -> true, this::answer)
                .job("torch-collective", links)
                .job("rccl", FakeJob.ok().measure("peak_bus_bw", 330))
                .job("perftest", FakeJob.ok().measure("bandwidth", 385))
                .job("transferbench", FakeJob.ok().measure("a2a_average", 35.8));
        Stream.of("system", "group1-system", "group2-system", "dcgm", "rvs", "torchrun")
                .forEach(job -> cluster.job(job, FakeJob.ok()));
    }

    @CanIgnoreReturnValue
    GpuServers add(String hostList, Build build) {
        for (String node : HostList.expand(hostList)) {
            Path root = folder.resolve(node);
            write(root, "etc/os-release", "PRETTY_NAME=Plan");
            write(root, "proc/cmdline", "ro");
            write(root, "proc/meminfo", "MemTotal: 2112000000 kB");
            write(root, "proc/cpuinfo", "model name\t: Some CPU\nflags\t: fpu" + (build.virtual ? " hypervisor" : ""));
            write(root, "sys/devices/system/cpu/online", "0-55,112-167");
            write(root, "sys/class/dmi/id/product_name", build.server);
            if (build.switches) {
                write(root, "proc/driver/nvidia-nvswitch/devices/0", "");
            }
            IntStream.range(0, build.rails).forEach(rail -> nic(root, rail, build.nic, build.board, build.railRate));
            nic(root, 9, "0x101d", "STORAGE", 100);
            IntStream.range(0, build.gpus).forEach(gpu -> {
                String path = "sys/devices/pci0000:0%d/0000:1%d:00.0".formatted(gpu, gpu);
                write(root, path + "/vendor", "0x10de");
                link(root, "sys/bus/pci/drivers/nvidia/0000:1%d:00.0".formatted(gpu), path);
            });
            Stream.of("nvidia-smi", "amd-smi", "lspci").forEach(tool -> tool(root, tool, "exit 127"));
            if (build.model.startsWith("AMD")) {
                tool(root, "amd-smi", amdSmi(node, build));
            } else {
                tool(root, "nvidia-smi", nvidiaSmi(node, build));
            }
            build.tools.forEach(tool -> tool(root, tool, "exit 0"));
            if (build.tools.contains("torch")) {
                tool(
                        root,
                        "python3",
                        "[ \"$1\" != -c ] || exec printf 'torch=2.9'\ncat >/dev/null; echo devices=" + build.gpus + "\n"
                                + each(
                                        build,
                                        gpu -> "printf '%s" + gpu + "=%s\\n' wrong 0 damaged 0 upload "
                                                + 3.3 * build.lanes + " memory " + build.memoryRate + " tflops "
                                                + build.tflops,
                                        "\n"));
            }
            Stream.of("cat", "grep", "awk", "sleep", "mktemp", "rm", "printf")
                    .forEach(name -> link(root, "bin/" + name, find(name).toString()));
        }
        return this;
    }

    private static String each(Build build, IntFunction<String> text, String separator) {
        return IntStream.range(0, build.gpus).mapToObj(text).collect(joining(separator));
    }

    private static String nvidiaSmi(String node, Build build) {
        String links = each(
                build,
                gpu -> "GPU " + gpu + ": " + build.model + "\n"
                        + IntStream.range(0, 18)
                                .mapToObj(link ->
                                        "\t Link " + link + (link < build.links ? ": 26.562 GB/s\n" : ": <inactive>\n"))
                                .collect(joining()),
                "");
        String state = each(
                build,
                gpu -> """
                GPU 00000000:1%d:00.0
                    Product Name : %s
                    Serial Number : %s-%d
                    MIG Mode
                        Current : %s
                    PCI
                        GPU Link Info
                            PCIe Generation
                                Max : 5
                                Current : 5
                            Link Width
                                Max : 16x
                                Current : %dx
                    FB Memory Usage
                        Total : %d MiB
                        Used : 0 MiB
                    Temperature
                        GPU Current Temp : 30 C
                    GPU Power Readings
                        Current Power Limit : %d.00 W
                    Processes : None
                """.formatted(
                                gpu,
                                build.model,
                                node,
                                gpu,
                                build.partitioned ? "Enabled" : "Disabled",
                                build.lanes,
                                build.memoryMib,
                                build.watts),
                "");
        return build.gpus == 0
                ? "echo No devices were found; exit 6"
                : "if [ $1 = nvlink ]; then printf %s " + Shell.quote(links) + "; else printf %s "
                        + Shell.quote(
                                "==============NVSMI LOG==============\n\nDriver Version : 570.1\nAttached GPUs : "
                                        + build.gpus + "\n" + state)
                        + "; fi";
    }

    private static String amdSmi(String node, Build build) {
        String links = IntStream.range(0, 7)
                .mapToObj(link -> link < build.links ? "\"U\"" : "\"D\"")
                .collect(joining(", "));
        Map<String, IntFunction<String>> answers = Map.of(
                "static", gpu -> """
                        "asic": {"market_name": "%s", "asic_serial": "%s-%d"}, "bus": {"bdf": "0000:1%d:00.0", "max_pcie_width": 16},
                        "board": {"product_serial": "0"}, "vram": {"size": {"value": %d, "unit": "MB"}},
                        "limit": {"socket_power": {"value": %d, "unit": "W"}}""".formatted(build.model, node, gpu, gpu, build.memoryMib, build.watts),
                "metric", gpu -> """
                        "temperature": {"hotspot": {"value": 40, "unit": "C"}},
                        "pcie": {"width": %d, "speed": {"value": 32, "unit": "GT/s"}}""".formatted(build.lanes),
                "process", gpu -> "\"process_list\": [{\"process_info\": \"No running processes detected\"}]",
                "xgmi", gpu -> "\"link_status\": [\"X\", " + links + "]",
                "bad-pages", gpu -> "\"retired\": \"No bad pages found.\"");
        return answers.entrySet().stream()
                .map(answer -> answer.getKey() + ") echo '["
                        + each(
                                build,
                                gpu -> "{\"gpu\": " + gpu + ", "
                                        + answer.getValue().apply(gpu) + "}",
                                ",") + "]' ;;\n")
                .collect(joining("", "case $1 in\n", "esac"));
    }

    private static void nic(Path root, int number, String id, String board, int rate) {
        String pci = "sys/devices/pci0000:0%d/0000:2%d:00.0".formatted(number, number);
        String device = "sys/class/infiniband/mlx5_" + number;
        Map.of("vendor", "0x15b3", "device", id, "current_link_speed", "32.0 GT/s PCIe", "current_link_width", "16")
                .forEach((name, value) -> write(root, pci + "/" + name, value));
        Map.of(
                        "board_id",
                        board,
                        "sys_image_guid",
                        "a088:c203:0000:000" + number,
                        "ports/1/state",
                        "4: ACTIVE",
                        "ports/1/phys_state",
                        "5: LinkUp",
                        "ports/1/rate",
                        rate + " Gb/sec (4X NDR)",
                        "ports/1/link_layer",
                        "InfiniBand")
                .forEach((name, value) -> write(root, device + "/" + name, value));
        link(root, device + "/device", pci);
    }

    private static void tool(Path root, String name, String script) {
        write(root, "bin/" + name, "#!" + find("bash") + "\n" + script);
        root.resolve("bin/" + name).toFile().setExecutable(true);
    }

    private static void write(Path root, String path, String text) {
        unchecked(() -> Files.writeString(
                Files.createDirectories(root.resolve(path).getParent()).resolve(root.resolve(path)), text + "\n"));
    }

    private static void link(Path root, String path, String target) {
        unchecked(() -> Files.createSymbolicLink(
                Files.createDirectories(root.resolve(path).getParent()).resolve(root.resolve(path)),
                root.resolve(target)));
    }

    private static Path find(String program) {
        return Splitter.on(':')
                .splitToStream(System.getenv("PATH"))
                .map(bin -> Path.of(bin, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }

    /** Makes every node answer as this one, so that each script runs once. */
    GpuServers allLike(String node) {
        model = node;
        return this;
    }

    private FakeReply answer(FakeCommand command) {
        return model.isEmpty()
                ? execute(command, command.node())
                : replies.computeIfAbsent(command.script(), unused -> execute(command, model));
    }

    private FakeReply execute(FakeCommand command, String node) {
        Path root = folder.resolve(node);
        return unchecked(() -> {
            Path work = Files.createTempDirectory(root, "work");
            ProcessBuilder bash = new ProcessBuilder(
                            "bash",
                            Files.writeString(work.resolve("script"), command.script())
                                    .toString())
                    .directory(work.toFile())
                    .redirectErrorStream(true);
            bash.environment().clear();
            bash.environment()
                    .putAll(Map.of(
                            "PATH",
                            root + "/bin",
                            "CVS_SYSROOT",
                            root.toString(),
                            "ROCM_PATH",
                            "/rocm",
                            "CVS_WORK_DIR",
                            work.toString()));
            Process process = bash.start();
            return FakeReply.printing(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .exit(process.waitFor());
        });
    }

    @CanIgnoreReturnValue
    private static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
