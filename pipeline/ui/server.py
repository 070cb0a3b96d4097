"""`glassrag serve` is `streamlit run app.py`, from any folder."""

from pathlib import Path


def serve(port: int | None = None) -> None:
    """Blocks until interrupted. With no port, takes the first free one from 8501."""
    from streamlit.web.cli import main

    options = [] if port is None else [f"--server.port={port}"]
    main(["run", str(_launcher()), *options], standalone_mode=False)


def _launcher() -> Path:
    # A wheel carries app.py and .streamlit/ inside the package; a checkout has them beside the package.
    package = Path(__file__).parents[1]
    packaged = package / "launcher" / "app.py"
    return packaged if packaged.is_file() else package.parent / "app.py"
