"""What a folder or a zip holds besides its owner's documents."""

from collections.abc import Collection

_NAMES = {
    *("thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "system volume information"),
    *("node_modules", "bower_components", "__pycache__", "site-packages"),
}
_TOOL_MARKS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _NAMES or name.endswith((".egg-info", ".dist-info"))


def is_tool_folder(names: Collection[str]) -> bool:
    """By what it holds, a virtual environment or a cache, whatever it is called."""
    return not _TOOL_MARKS.isdisjoint(names)
