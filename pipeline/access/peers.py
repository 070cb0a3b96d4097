"""Which account on this machine holds the client's end of a connection. In any doubt, none."""

import os
import sys
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from itertools import chain
from pathlib import Path
from typing import Any

import psutil

End = tuple[str, int]
_TABLES = Path("/proc/net")
# These may relay without a listening port of their own.
_TUNNELS = frozenset({"ssh", "plink", "socat", "nc", "ncat", "netcat", "ngrok", "cloudflared", "frpc", "bore"})
# How the names of their processes begin. A browser that is not listed may be asked for the token.
_BROWSERS = (
    *("chrom", "headless_shell", "google chrome", "msedge", "microsoft edge", "brave", "vivaldi", "opera", "whale"),
    *("naver whale", "browser helper", "firefox", "librewolf", "socket process"),
    *("safari", "com.apple.webkit", "webkitnetwork"),
)
_SSH_SERVERS = frozenset({"sshd", "sshd-session"})


def own_account() -> str:
    return str(os.geteuid()) if sys.platform == "linux" else psutil.Process().username()


def account_at(client: End, server: End) -> str | None:
    """Outside Linux only our own account can be recognised."""
    try:
        if not _address(client[0]).is_loopback:
            return None
        return from_kernel_tables(client, server) if sys.platform == "linux" else from_own_processes(client, server)
    except (OSError, ValueError, psutil.Error):
        return None


def from_kernel_tables(client: End, server: End) -> str | None:
    """Linux names each socket's account, also that of a sandboxed browser, whose open files cannot be listed."""
    for table, width in (("tcp", 4), ("tcp6", 16)):
        wanted = f" {_as_in_table(client, width)} {_as_in_table(server, width)} "
        with (_TABLES / table).open(encoding="ascii") as rows:
            for row in rows:
                if wanted in row:
                    account, _timeout, inode = row.split()[7:10]
                    if inode != "0":  # a socket that was closed is listed as root's
                        return account
    return None


def from_own_processes(client: End, server: End) -> str | None:
    """macOS and Windows let an account list the connections of its own processes."""
    account, wanted = psutil.Process().username(), [_plain(client), _plain(server)]
    for process in _candidates(client):
        with suppress(psutil.Error, OSError, RuntimeError):  # macOS raises these for files that it cannot list
            if process.username() == account:
                ends = (
                    [_plain(each.laddr), _plain(each.raddr)] for each in process.net_connections("tcp") if each.raddr
                )
                if wanted in ends:
                    return own_account()
    return None


def is_relayed(client: End, strictly: bool = True) -> bool:
    """Whether the program at the client's end passes on others' connections, as far as that shows.

    `strictly`, so may any that is no browser and is connected to another machine, as a tunnel that dials out is.
    Linux hides an SSH server's sockets even from its own account, so it is suspected where no holder is found.
    """
    try:
        sockets = _sockets_by_process()
        for pid, held in sockets.items():
            if any(each.raddr and _plain(each.laddr) == _plain(client) for each in held):
                holder = psutil.Process(pid)
                if _program(holder.name()) in _TUNNELS | _SSH_SERVERS or _serves_others(holder, sockets):
                    return True
                return strictly and not holder.name().lower().startswith(_BROWSERS) and _reaches_elsewhere(holder, held)
        account = psutil.Process().username()
        running = (each.info for each in psutil.process_iter(["name", "username"]))
        return any(each["username"] == account and _program(each["name"] or "") in _SSH_SERVERS for each in running)
    except (OSError, RuntimeError, psutil.Error):
        return True


def _sockets_by_process() -> dict[int, list[Any]]:
    sockets: dict[int, list[Any]] = {}
    try:
        for each in psutil.net_connections("tcp"):
            if each.pid:
                sockets.setdefault(each.pid, []).append(each)
    except psutil.AccessDenied:
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError, RuntimeError):
                sockets[process.pid] = process.net_connections("tcp")
    return sockets


def _serves_others(process: psutil.Process, sockets: dict[int, list[Any]]) -> bool:
    """It holds a connection that it or, as in a forking server, its parent accepted. One from this app is no sign."""
    held, inherited, ours = (sockets.get(pid, []) for pid in (process.pid, process.ppid(), os.getpid()))
    ports = {each.laddr[1] for each in held + inherited if each.status == psutil.CONN_LISTEN}
    clients = {_plain(each.raddr) for each in held if each.raddr and each.laddr[1] in ports}
    return bool(clients - {_plain(each.laddr) for each in ours if each.raddr})


def _reaches_elsewhere(process: psutil.Process, held: list[Any]) -> bool:
    """By TCP, or by a UDP socket, whose other end need not show."""
    far = (each.raddr[0] for each in held if each.status == psutil.CONN_ESTABLISHED)
    datagrams = (each.laddr[0] for each in process.net_connections("udp"))
    return not all(_address(each).is_loopback for each in chain(far, datagrams))


def _program(name: str) -> str:
    return name.lower().partition(".")[0]  # ssh.exe, nc.openbsd


def _candidates(client: End) -> list[psutil.Process]:
    """Windows says which process has a port. macOS tells only root, so there every process is asked, newest first."""
    try:
        holders = {each.pid for each in psutil.net_connections("tcp") if each.laddr and each.laddr[1] == client[1]}
    except psutil.AccessDenied:
        return list(psutil.process_iter())[::-1]
    return [psutil.Process(pid) for pid in holders if pid]


def _address(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address


def _plain(end: tuple) -> tuple[IPv4Address | IPv6Address, int]:
    return _address(end[0]), end[1]


def _as_in_table(end: End, width: int) -> str:
    """Words of four bytes in the machine's byte order. An IPv6 socket that reaches IPv4 has a mapped address."""
    packed = _address(end[0]).packed
    if len(packed) < width:
        packed = bytes(10) + b"\xff\xff" + packed
    words = (int.from_bytes(packed[start : start + 4], sys.byteorder) for start in range(0, len(packed), 4))
    return "".join(f"{word:08X}" for word in words) + f":{end[1]:04X}"
