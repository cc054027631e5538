"""Many SSH hosts on one machine: real sshd daemons, each listening on 16 loopback addresses."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PORT = 24022
ADDRESSES_PER_DAEMON = 16  # OpenSSH's limit


@dataclass(frozen=True)
class Hosts:
    folder: Path
    addresses: list[str]

    def cluster_file(self, count: int) -> Path:
        file = self.folder / f"cluster{count}.yaml"
        nodes = ",".join(self.addresses[:count])
        file.write_text(f"nodes: {nodes}\nssh_config: ssh_config\n")
        return file


@contextmanager
def serve(folder: Path, count: int) -> Iterator[Hosts]:
    addresses = [f"127.0.{1 + i // 250}.{1 + i % 250}" for i in range(count)]
    for key in ("host", "key"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known_hosts").write_text(f"[127.0.*]:{PORT} {(folder / 'host.pub').read_text()}")
    (folder / "ssh_config").write_text(
        f"Port {PORT}\nIdentityFile {folder}/key\nIdentitiesOnly yes\nBatchMode yes\n"
        f"UserKnownHostsFile {folder}/known_hosts\nKexAlgorithms curve25519-sha256\n"
    )
    (folder / "shared_config").write_text(
        f"Include {folder}/ssh_config\nControlMaster auto\nControlPersist 600\nControlPath {folder}/cm-%h\n"
    )
    # HOME is the empty folder, so that the start-up files of whoever runs this cost nothing.
    common = (
        f"Port {PORT}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/key.pub\nSetEnv HOME={folder}\n"
        "StrictModes no\nUsePAM no\nPasswordAuthentication no\nPidFile none\nLogLevel ERROR\n"
        "MaxStartups 200\nSubsystem sftp internal-sftp\n"
    )
    Path("/run/sshd").mkdir(exist_ok=True)
    daemons = []
    try:
        for first in range(0, count, ADDRESSES_PER_DAEMON):
            config = folder / f"sshd{first}"
            own = addresses[first : first + ADDRESSES_PER_DAEMON]
            config.write_text(common + "".join(f"ListenAddress {address}\n" for address in own))
            daemons.append(subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", config, "-E", folder / "log"]))
        for address in addresses[::ADDRESSES_PER_DAEMON]:
            await_listener(address)
        yield Hosts(folder, addresses)
    finally:
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()


def await_listener(address: str) -> None:
    for _ in range(200):
        with socket.socket() as trial:
            if trial.connect_ex((address, PORT)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError(f"no sshd on {address}")
