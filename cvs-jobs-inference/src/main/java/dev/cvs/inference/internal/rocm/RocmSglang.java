package dev.cvs.inference.internal.rocm;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import dev.cvs.Shell;
import dev.cvs.inference.internal.config.Arguments;
import dev.cvs.jobs.internal.RocmSettings;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An SGLang file: its container, its nodes and its server. {@link RocmSglangSweep} has the rest. */
final class RocmSglang {

    private final Section file;
    private final Section config;
    private final List<String> clusterNodes;
    private final RocmJob job = new RocmJob("sglang");

    private RocmSglang(Section file, List<String> clusterNodes) {
        this.file = file;
        this.clusterNodes = clusterNodes;
        config = file.section("config");
    }

    private Map<String, Object> job(Section benchmark) {
        int tensor = benchmark.value("tensor_parallelism", Integer.class).orElse(8);
        int pipeline = benchmark.value("pipeline_parallelism", Integer.class).orElse(1);
        job.config.put("model", benchmark.required("model"));
        job.config.put("tensor_parallel", tensor);
        job.config.put("pipeline_parallel", pipeline);
        job.config.putAll(RocmSettings.token(config));
        config.drop("log_dir", "logs are kept in the run folder");
        job.keys.put("container", RocmSettings.container(config));
        server(benchmark);
        if (nodes(benchmark) > 1) {
            network();
        }
        for (String variable : benchmark.texts("add_export_env")) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(variable.replaceFirst("^export\\s+", ""));
            if (parts.size() == 2) {
                job.env.put(parts.get(0), String.join(" ", Arguments.split(parts.get(1))));
            } else {
                benchmark.refuse("add_export_env", "'" + variable + "' is not NAME=VALUE");
            }
        }
        new RocmSglangSweep(benchmark, job, tensor, pipeline).translate();
        return job.finish(Duration.ofHours(2));
    }

    /** A job for the active benchmark, or for each if the file names none. */
    static List<Map<String, Object>> jobs(Section file, List<String> clusterNodes) {
        Section all = file.section("benchmark_params");
        Optional<String> given = file.text("active_benchmark");
        Optional<String> active = Optional.ofNullable(Strings.emptyToNull(System.getenv("SGLANG_BENCHMARK_KEY")))
                .or(() -> given);
        active.filter(name -> !all.keys().contains(name))
                .ifPresent(name -> file.refuse(
                        "active_benchmark",
                        "it, or SGLANG_BENCHMARK_KEY, must name one of " + all.keys() + ", not '" + name + "'"));
        List<Map<String, Object>> jobs = new ArrayList<>();
        for (String name : all.keys()) {
            if (name.equals(active.orElse(name))) {
                Map<String, Object> job = new RocmSglang(file, clusterNodes).job(all.section(name));
                job.put("name", active.isEmpty() && all.keys().size() > 1 ? "sglang-" + name : "sglang");
                jobs.add(job);
            } else {
                all.drop(name, active.orElseThrow() + " is the active benchmark");
            }
        }
        return jobs;
    }

    private void server(Section benchmark) {
        benchmark.text("backend");
        job.env.put("HSA_FORCE_FINE_GRAIN_PCIE", "1");
        job.export(config, "nccl_debug", "NCCL_DEBUG");
        job.config.put("trust_remote_code", true);
        job.config.put("allow_download", true);
        job.config.put(
                "port", config.value("proxy_router_serv_port", Integer.class).orElse(8000));
        job.serverArgs.addAll(List.of(
                "--disable-cuda-graph",
                "--mem-fraction-static",
                benchmark.text("memory_fraction").orElse("0.85"),
                "--log-level",
                config.text("log_level").orElse("info")));
        benchmark.text("tokenizer_mode").ifPresent(mode -> job.serverArgs.addAll(List.of("--tokenizer-mode", mode)));
        Iterator<String> words =
                Arguments.split(String.join(" ", benchmark.texts("add_flags"))).iterator();
        while (words.hasNext()) {
            List<String> word = Splitter.on('=').limit(2).splitToList(words.next());
            String key = switch (word.get(0)) {
                case "--dp", "--dp-size", "--data-parallel-size" -> "data_parallel";
                case "--context-length" -> "max_model_len";
                default -> "";
            };
            if (key.isEmpty()) {
                job.serverArgs.add(String.join("=", word));
            } else {
                job.config.put(key, word.size() == 2 ? word.get(1) : Iterators.getNext(words, ""));
            }
        }
        benchmark.drop("context_length", "it serves only the long-context test; for the server, use add_flags");
        benchmark.drop("inference_poll_iterations", "the client's end is seen at once");
    }

    /** Returns how many nodes serve. */
    private int nodes(Section benchmark) {
        List<String> serving = new ArrayList<>(config.texts("server_node_list"));
        Optional<String> client = config.text("benchmark_serv_node");
        Optional<String> router = Optional.empty();
        if (config.keys().contains("prefill_node_list")) {
            serving.clear();
            group("prefill", 30_001, serving, benchmark);
            group("decode", 30_002, serving, benchmark);
            router = config.text("proxy_router_node");
            router.ifPresent(node -> job.config.put("router_node", node));
            config.text("nccl_ib_hca")
                    .ifPresent(adapters -> job.serverArgs.addAll(List.of("--disaggregation-ib-device", adapters)));
            config.drop("nnodes", "the node lists say how many there are");
        } else if (serving.isEmpty()) {
            client.or(() -> clusterNodes.stream().findFirst()).ifPresent(serving::add);
            oneServer(1);
        } else {
            oneServer(serving.size());
            if (serving.size() > 1) {
                job.copy(config, "dist_init_addr", "master_address", String.class);
                job.config.put(
                        "master_port",
                        config.value("dist_init_port", Integer.class).orElse(40_001));
            }
        }
        if (new HashSet<>(serving).size() < serving.size()) {
            file.refuse("config", "its node lists name a node twice: " + serving);
        }
        client.ifPresent(node -> job.config.put("client_node", node));
        job.keys.put(
                "nodes",
                Streams.concat(serving.stream(), router.stream(), client.stream())
                        .distinct()
                        .toList());
        return serving.size();
    }

    private void oneServer(int nodes) {
        job.config.put("nodes_per_server", nodes);
        if (config.value("nnodes", Integer.class).orElse(nodes) != nodes) {
            config.refuse("nnodes", "server_node_list makes it " + nodes);
        }
    }

    private void group(String mode, int usualPort, List<String> serving, Section benchmark) {
        List<String> nodes = config.texts(mode + "_node_list");
        if (nodes.isEmpty()) {
            config.refuse(mode + "_node_list", "it needs a node");
            return;
        }
        serving.addAll(nodes);
        Map<String, Object> group = new LinkedHashMap<>(Map.of("nodes_per_server", nodes.size()));
        group.put("port", config.value(mode + "_serv_port", Integer.class).orElse(usualPort));
        config.value(mode + "_coordinator_port", Integer.class).ifPresent(port -> group.put("master_port", port));
        job.config.put(mode, group);
        if (!config.text(mode + "_coordinator_addr").orElse(nodes.get(0)).equals(nodes.get(0))) {
            config.drop(mode + "_coordinator_addr", "the group meets at the peer address (vpc_ip) of " + nodes.get(0));
        }
        benchmark.drop(mode + "_policy", "the router keeps its default, as it does in ROCm CVS; see router_args");
    }

    private void network() {
        job.export(config, "nccl_ib_hca", "NCCL_IB_HCA");
        job.export(config, "nccl_ib_gid_index", "NCCL_IB_GID_INDEX");
        job.export(config, "nccl_socket_ifname", "NCCL_SOCKET_IFNAME");
        job.export(config, "gloo_socket_ifname", "GLOO_SOCKET_IFNAME", "GLOO_TCP_IFNAME");
        job.export(config, "gloo_tcp_ifname", "GLOO_TCP_IFNAME");
        String library = Shell.quote(config.text("mount_vol").orElse(RocmSettings.BROADCOM_LIBRARY));
        Optional<String> prefix = config.text("hca_id_prefix");
        // Broadcom adapters need the host's own verbs library, which the container has mounted beside its own.
        if (config.text("nic_type").orElse("").matches("(?i).*(thor|broadcom).*")) {
            job.setup.add("[ ! -f " + library + ".host ] || cp " + library + ".host " + library);
            prefix.ifPresent(name -> job.setup.add("ibv_devinfo | grep -qiE " + Shell.quote("hca_id:\\s+" + name)
                    + " || { echo " + Shell.quote("ibv_devinfo shows no adapter like " + name) + "; exit 1; }"));
        }
    }
}
