"""A port that leads to the app as another account's connections do."""

import os
import pwd
import subprocess
import sys
from contextlib import contextmanager

# Without root there is no second account. The app cannot tell whose a connection is once a proxy's header is on it,
# so the relay then adds one to each request.
_RELAY = r"""
import asyncio, encodings.idna, os, sys

async def copy(reader, writer, marked=False):
    try:
        while data := await reader.read(1 << 16):
            writer.write(data.replace(b" HTTP/1.1\r\n", b" HTTP/1.1\r\nVia: 1.1 relay\r\n", int(marked)))
            await writer.drain()
    finally:
        writer.close()

async def relay(reader, writer):
    app_reader, app_writer = await asyncio.open_connection("127.0.0.1", int(sys.argv[1]))
    await asyncio.gather(copy(reader, app_writer, is_marked), copy(app_reader, writer), return_exceptions=True)

async def main():
    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    if is_root:
        os.setuid(int(sys.argv[2]))
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()

is_root = os.geteuid() == 0
is_marked = os.geteuid() not in (0, int(sys.argv[2]))
asyncio.run(main())
"""
IS_REAL = os.geteuid() == 0


@contextmanager
def other_account(app, name="nobody"):
    """Yields the address."""
    command = [sys.executable, "-c", _RELAY, str(app.port), str(pwd.getpwnam(name).pw_uid)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as relay:
        try:
            yield f"http://127.0.0.1:{int(relay.stdout.readline())}"
        finally:
            relay.kill()
