"""`glassrag serve` is `streamlit run app.py`, from any folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from pipeline.access import hosting
from pipeline.settings import given_variables, variable


def serve(port: int | None = None, host: str | None = None, names: Sequence[str] = ()) -> None:
    """Blocks until interrupted. With no port, takes the first free one from 8501."""
    from streamlit.web.cli import main

    own_names = [*names, *([hosting.name_of_interface(host)] if host else [])]
    os.environ[variable("names")] = ",".join([*given_variables("names").values(), *own_names])
    hosting.current()  # a wrong setting is one line here, and a traceback once Streamlit runs
    options = {"port": port, "address": host}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    main(["run", str(_launcher()), *flags], standalone_mode=False)


def _launcher() -> Path:
    # A wheel carries app.py and .streamlit/ inside the package; a checkout has them beside the package.
    package = Path(__file__).parents[1]
    packaged = package / "launcher" / "app.py"
    return packaged if packaged.is_file() else package.parent / "app.py"
