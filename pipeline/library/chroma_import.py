"""Importing Chroma reads the working folder's `.env` as UTF-8, and fails on one that PowerShell wrote."""

import threading
from functools import cache
from importlib import import_module
from types import ModuleType

_importing = threading.Lock()


@cache
def import_chroma() -> ModuleType:
    """Without reading `.env`, for which Chroma has no switch."""
    from unittest.mock import patch

    from pydantic_settings import DotEnvSettingsSource

    with _importing, patch.object(DotEnvSettingsSource, "_read_env_files", return_value={}):
        return import_module("chromadb")
