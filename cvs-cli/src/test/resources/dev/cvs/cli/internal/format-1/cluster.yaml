orchestrator: ssh
nodes:
  - {name: head, address: 10.0.0.1, peer_address: 192.168.0.1, port: 2222, user: admin, rack: r1}
  - "gpu[01-02]"
user: ops
port: 22
key: id_ed25519
passphrase: {file: cluster.yaml}
password: written here
known_hosts: known_hosts
host_keys: accept-new
ssh_config: ssh_config
jump: ops@gate:22
connect_timeout: 5s
reconnect_timeout: 1m30s
work_dir: ~/work
env: {PATH: "/opt/bin:$PATH"}
placeholders: {home-mount-dir: home}
container: {image: "site/base:1", gpus: amd, rdma: true, registry: {username: ops, password_file: ~/registry}}
