# The nodes, and how to reach them. docs/clusters.md explains the other keys.
nodes: "gpu[01-04]"
# CVS logs in as ssh would, by ~/.ssh/config and your agent. To say otherwise:
# user: admin
# key: ~/.ssh/id_ed25519
# To pretend that this machine is all of the nodes:
# orchestrator: local
