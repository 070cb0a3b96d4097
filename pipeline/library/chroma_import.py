"""Importing Chroma reads the working folder's `.env` as UTF-8, and fails on one that PowerShell wrote."""

import threading
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

_importing = threading.Lock()


@cache
def import_chroma() -> ModuleType:
    """Chroma has no switch for `.env`, so its settings are given a base class that never reads one."""
    from unittest.mock import patch

    from pydantic_settings import BaseSettings

    class WithoutEnvFile(BaseSettings):
        def __init__(self, **values: Any) -> None:
            super().__init__(_env_file=None, **values)

    with _importing, patch("pydantic_settings.BaseSettings", WithoutEnvFile):
        return import_module("chromadb")
