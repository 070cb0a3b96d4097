"""Parsers that misbehave, for a child process to import."""

import os
import signal
import time


def process_id(source):
    return os.getpid()


def crash(source):
    os.kill(os.getpid(), signal.SIGTERM)


def hang(source):
    source.path.write_text(str(os.getpid()))
    time.sleep(600)


def swell(source):
    held = b"x" * 300_000_000
    time.sleep(600)
    return held


def chatter(source):
    print("noise", flush=True)
    return "result"
