"""On a process's PYTHONPATH, this makes every host but loopback unreachable, and logs each attempt."""

import sys

LOOPBACK = ("127.0.0.1", "::1", "localhost", None)


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in LOOPBACK:
        print(f"Tried to reach {host}", file=sys.stderr, flush=True)
        raise OSError("The network is unreachable")


sys.addaudithook(refuse_other_hosts)
