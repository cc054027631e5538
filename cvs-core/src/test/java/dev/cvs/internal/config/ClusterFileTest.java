package dev.cvs.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterFileTest {
    @TempDir
    Path folder;

    @Test
    void readsHostListsAndNodesInOrder() throws IOException {
        Files.writeString(folder.resolve("pw"), "s3cret\n");
        Cluster cluster = read("cluster.yaml", """
                nodes:
                  - {name: head, address: 10.0.0.1, port: 2222}
                  - {name: "r[1-2]n1", rack: r}
                  - n[08-09]
                key: keys/id
                password: {file: pw}
                host_keys: accept-new
                """);

        assertThat(cluster.nodes())
                .extracting(Node::name, Node::peerAddress, node -> node.rack().orElse(""))
                .containsExactly(
                        tuple("head", "10.0.0.1", ""),
                        tuple("r1n1", "r1n1", "r"),
                        tuple("r2n1", "r2n1", "r"),
                        tuple("n08", "n08", ""),
                        tuple("n09", "n09", ""));
        assertThat(cluster.key()).hasValue(folder.resolve("keys/id"));
        assertThat(cluster.password().orElseThrow().reveal()).isEqualTo("s3cret");
        assertThat(cluster.toString()).doesNotContain("s3cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            user: ops                                 | nodes must list at least one node
            {nodes: [a, a]}                           | lists 'a' twice
            {nodes: "-oProxyCommand=x"}               | not a host name
            {nodes: ../x}                             | not a host name
            {nodes: a, port: 70000}                   | from 1 to 65535
            {nodes: a, orchestrator: locl}            | did you mean 'local'?
            {nodes: a, known_host: x}                 | did you mean 'known_hosts'?
            {nodes: a, password: {env: CVS_NO_SUCH}}  | CVS_NO_SUCH is not set
            {nodes: {name: "n[1-2]", address: x}}     | cannot share an address
            {node_dict: {a: {}}, head_node_dict: {mgmt_ip: b}}                      | head node b is not in node_dict
            {node_dict: {a: {}}, orchestrator: container, container: {image: i, launch: true}} | replaced container.launch
            """)
    void refuses(String text, String cause) {
        assertThatThrownBy(() -> read("cluster.yaml", text))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("cluster.yaml:1: ")
                .hasMessageContaining(cause);
    }

    @Test
    void readsARocmCvsFile() throws IOException {
        Cluster cluster = read("cluster.json", """
                {"_comment": {"_any": "<changeme>"}, "username": "{user-id}", "priv_key_file": "/keys/{user-id}", "port": 2200,
                 "home_mount_dir_name": "users", "env_vars": {"PATH": "/opt/bin:$PATH", "RETRIES": 3, "_note": "x"},
                 "head_node_dict": {"mgmt_ip": "10.1.0.2"},
                 "node_dict": {"10.1.0.1": {"vpc_ip": "192.168.5.1", "bmc_ip": "NA", "rack_id": "east"}, "10.1.0.2": {"vpc_ip": "NA"}},
                 "racks": {"east": {"switch_trays": []}},
                 "orchestrator": "Container",
                 "container": {"image": "team/img", "name": "box", "lifetime": "no_launch", "env": {"GPUS": "4"},
                   "runtime": {"name": "docker", "args": {"privileged": "True", "cap_add": ["NET_ADMIN"], "ulimit": ["stack=1"], "shm-size": "2G",
                     "volumes": ["/a:/b"], "env": {"A": 1}, "registry": {"username": "u", "password_file": "/p", "server": ""}}}}}
                """);

        assertThat(cluster.nodes())
                .extracting(Node::name, Node::peerAddress, Node::rack)
                .containsExactly(
                        tuple("10.1.0.2", "10.1.0.2", Optional.empty()),
                        tuple("10.1.0.1", "192.168.5.1", Optional.of("east")));
        assertThat(cluster.user()).hasValue(RocmTrees.localUser());
        assertThat(cluster.key()).hasValue(Path.of("/keys", RocmTrees.localUser()));
        assertThat(cluster.port()).hasValue(2200);
        assertThat(cluster.env()).containsExactly(entry("PATH", "/opt/bin:$PATH"), entry("RETRIES", "3"));
        assertThat(cluster.placeholders()).containsExactly(entry("home-mount-dir", "users"));
        assertThat(cluster.container())
                .hasValue(Container.builder()
                        .image("team/img")
                        .name("box")
                        .lifetime(Container.Lifetime.ATTACH)
                        .engine(Container.Engine.DOCKER)
                        .gpus(Container.Gpus.AMD)
                        .rdma(true)
                        .ipc("host")
                        .privileged(true)
                        .env(Map.of("GPUS", "4", "MULTINODE", "true", "A", "1"))
                        .addCapAdd("SYS_PTRACE", "IPC_LOCK", "NET_ADMIN")
                        .addSecurityOpt("seccomp=unconfined", "apparmor=unconfined")
                        .putUlimits("stack", "1")
                        .shmSize(new ByteSize(2L << 30))
                        .addVolumes("/a:/b")
                        .registry(new Container.Login(Optional.empty(), "u", "/p"))
                        .build());
    }

    @Test
    void readsTheListFormAndGrantsNoPrivilegeUnasked() throws IOException {
        Cluster cluster = read("cluster.json", """
                {"node_dict": [{"mgmt_ip": "b"}, {"mgmt_ip": "a"}], "orchestrator": "container", "container": {"image": "img"}}
                """);

        assertThat(Node.names(cluster.nodes())).containsExactly("b", "a");
        assertThat(cluster.container().orElseThrow().privileged()).isFalse();
        assertThat(cluster.container().orElseThrow().volumes()).isEmpty();
    }

    @Test
    void listsEveryUnfilledValueAndRepeatedKeyAtOnce() {
        ConfigException refusal = catchThrowableOfType(ConfigException.class, () -> read("cluster.json", """
                {"username": "<ChangeMe>",
                 "node_dict": {
                   "n1": {"vpc_ip": "10.<changeme>"},
                   "n1": {},
                   "<changeme>": {}}}
                """));

        assertThat(refusal.problems())
                .map(problem -> problem.replace(folder + "/cluster.json:", ""))
                .containsExactly(
                        "1: username still has the template's <ChangeMe>; fill it in",
                        "3: vpc_ip still has the template's <changeme>; fill it in",
                        "4: key 'n1' is given twice; the first is on line 3",
                        "5: a key of node_dict still has the template's <changeme>; fill it in");
    }

    private Cluster read(String name, String text) throws IOException {
        return Cluster.read(Files.writeString(folder.resolve(name), text));
    }
}
