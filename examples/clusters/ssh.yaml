# Four nodes over SSH. The user, port, key and jump host that are not given here come from ~/.ssh/config.
orchestrator: ssh
nodes: "gpu[01-04]"
