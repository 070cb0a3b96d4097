"""On Windows, Chroma silently fails to save its graph under a path that is not ASCII, such as a Korean user's home."""

import ctypes
import sys
from pathlib import Path

_LONGEST_PATH = 32_768


def ascii_spelling(folder: Path) -> Path:
    """Windows' short name for a folder that exists, where it needs and has one. Otherwise the folder as it is."""
    if sys.platform == "win32" and not str(folder).isascii():
        short = ctypes.create_unicode_buffer(_LONGEST_PATH)
        if ctypes.windll.kernel32.GetShortPathNameW(str(folder), short, _LONGEST_PATH):
            return Path(short.value)
    return folder
