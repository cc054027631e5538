"""parallel-ssh's side of fan_out.py. It keeps its connections, as ROCm CVS's Pssh class does."""

import sys

from gevent import joinall  # type: ignore[import-not-found,import-untyped,unused-ignore]
from pssh.clients import ParallelSSHClient  # type: ignore[import-not-found,import-untyped,unused-ignore]


def main() -> None:
    key, port, *hosts = sys.argv[1:]
    client = ParallelSSHClient(hosts, port=int(port), pkey=key, allow_agent=False)
    for line in sys.stdin:
        kind, *arguments = line.rstrip("\n").split("\t")
        size = 0
        if kind == "upload":
            joinall(client.copy_file(*arguments), raise_error=True)
        else:
            outputs = client.run_command(arguments[0])
            size = sum(len(text) + 1 for output in outputs for text in output.stdout)
            client.join(outputs)
            assert all(output.exit_code == 0 for output in outputs)
        print(size, flush=True)


if __name__ == "__main__":
    main()
