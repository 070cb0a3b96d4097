import os
import socket
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest

from pipeline.access import peers

WAYS = [peers.from_own_processes, *([peers.from_kernel_tables] if sys.platform == "linux" else [])]


@contextmanager
def connected(family=socket.AF_INET, address="127.0.0.1"):
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(family) as client:
        client.connect((address, listener.getsockname()[1]))
        accepted, _ = listener.accept()
        with accepted:
            yield client, (accepted.getpeername(), accepted.getsockname())


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("client", [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::ffff:127.0.0.1")])
def test_our_own_connection_is_ours_until_it_is_closed(way, client):
    with connected(*client) as (end, ends):
        assert way(*ends) == peers.own_account()
        assert way(ends[0], ("127.0.0.2", ends[1][1])) is None
        end.close()
        assert way(*ends) is None


def test_where_only_root_may_list_all_connections_our_processes_are_asked(monkeypatch):
    def refuse(kind):
        raise psutil.AccessDenied

    monkeypatch.setattr(psutil, "net_connections", refuse)

    class Unlistable(psutil.Process):
        def net_connections(self, kind):
            raise RuntimeError("proc_pidinfo(PROC_PIDLISTFDS) 2/2 syscall failed")

    monkeypatch.setattr(psutil, "process_iter", lambda: [psutil.Process(), Unlistable()])
    with connected() as (_, ends):
        assert peers.from_own_processes(*ends) == peers.own_account()


def test_a_connection_that_cannot_be_looked_up_is_nobodys(monkeypatch, tmp_path):
    monkeypatch.setattr(peers, "_TABLES", tmp_path)
    monkeypatch.setattr(psutil, "net_connections", lambda kind: [])
    with connected() as (_, ends):
        assert peers.account_at(*ends) is None
        assert peers.account_at(("not an address", 1), ends[1]) is None


@pytest.mark.parametrize(("program", "is_relay"), [("firefox", False), ("ssh", True), ("ngrok.exe", True)])
def test_a_tunnel_without_a_port_of_its_own_is_known_by_its_name(monkeypatch, program, is_relay):
    monkeypatch.setattr(psutil.Process, "name", lambda process: program)
    monkeypatch.setattr(peers, "_serves_others", lambda process, sockets: False)
    with connected() as (_, (client, _)):
        assert peers.is_relayed(client) == is_relay


@pytest.mark.parametrize(("program", "is_relay"), [("Google Chrome Helper", False), ("a-new-tunnel", True)])
def test_any_other_program_that_is_connected_to_another_machine_may_be_a_tunnel(monkeypatch, program, is_relay):
    def established(local, far):
        return SimpleNamespace(pid=os.getpid(), laddr=local, raddr=far, status=psutil.CONN_ESTABLISHED)

    client = ("127.0.0.1", 50000)
    listed = [established(client, ("127.0.0.1", 8501))]
    monkeypatch.setattr(psutil.Process, "name", lambda process: program)
    monkeypatch.setattr(psutil.Process, "net_connections", lambda process, kind: [])
    monkeypatch.setattr(psutil, "net_connections", lambda kind: listed)
    assert not peers.is_relayed(client)
    listed.append(established(("192.0.2.1", 50001), ("192.0.2.2", 443)))
    assert peers.is_relayed(client) == is_relay


@pytest.mark.parametrize(("program", "is_relay"), [("firefox", False), ("sshd-session", True)])
def test_a_hidden_holder_is_suspected_only_while_the_account_has_an_ssh_session(monkeypatch, program, is_relay):
    monkeypatch.setattr(psutil.Process, "name", lambda process: program)
    monkeypatch.setattr(psutil, "net_connections", lambda kind: [])
    assert peers.is_relayed(("127.0.0.1", 1)) == is_relay
