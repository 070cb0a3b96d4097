"""Glassrag: `build_graph().invoke({"query": ...})` answers from the user's documents, else from the web."""

import os
from typing import Any

# Dependencies read these once, on import, so they are set before any of them loads.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", ANONYMIZED_TELEMETRY="False")

__all__ = ["build_graph"]


def __getattr__(name: str) -> Any:
    # LangGraph takes over a second to import, which commands such as `list` need not pay.
    if name == "build_graph":
        from pipeline.graph.build import build_graph

        return build_graph
    raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
