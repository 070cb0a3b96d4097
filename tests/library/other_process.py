"""A second process on the library: `COMMAND ARGUMENT [MODULE:FUNCTION]`, killed when that function returns."""

import importlib
import json
import os
import sys
from pathlib import Path

from pipeline.library.library import Library
from pipeline.settings import load_settings
from pipeline.storage.database import Database
from tests.fakes import FakeEmbedder
from tests.library.support import found, outcomes, table, write


def die_after(target):
    import psutil

    module, _, path = target.partition(":")
    owner = importlib.import_module(module)
    *owners, name = path.split(".")
    for each in owners:
        owner = getattr(owner, each)
    function = getattr(owner, name)

    def fatal(*arguments, **options):
        function(*arguments, **options)
        psutil.Process(os.getpid()).kill()

    setattr(owner, name, fatal)


def churn(library, folder):
    """Adds, updates and removes until it is killed. Each version's rows all carry its number."""
    for version in range(10**6):
        name = f"{version % 3}.csv"
        library.add([write(Path(folder) / name, table(40, f"v{os.getpid()}x{version}x"))])
        if version % 4 == 3:
            library.remove(name)
        if version == 0:
            library.wait_until_indexed()
            print("under way", flush=True)


def main(command, argument, fatal=None):
    settings = load_settings()
    library = Library(settings, Database(settings.home), FakeEmbedder())
    if fatal:
        die_after(fatal)
    if command.startswith("add within"):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, [int(command.split()[-1]) * 1024] * 2)
    if command == "warm search":
        library.warm_up()
    if command.endswith("search"):
        print(json.dumps({"hits": found(library, argument, limit=1), "opened_chroma": "chromadb" in sys.modules}))
    elif command == "remove":
        library.remove(argument)
    elif command == "churn":
        churn(library, argument)
    else:
        print(json.dumps(outcomes(library.add([Path(argument)]))))
    library.wait_until_indexed()
    library.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
