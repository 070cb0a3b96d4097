from pathlib import Path

from tests.library.support import outcomes, write


def test_what_tools_keep_in_a_folder_is_skipped_and_unsupported_files_take_one_line(open_library):
    tools = ("node_modules/a/README.md", "any name/pyvenv.cfg", "any name/notes.txt", "src/__pycache__/a.pyc")
    for name in ("guide.md", "src/tool.py", "a.mp4", "src/b.mp4", "c.exe", *tools):
        write(f"project/{name}", f"Text of {name}.")
    library = open_library()
    assert outcomes(library.sync(Path("project"))) == [
        ("guide.md", "added"),
        ("src/tool.py", "added"),
        ("3 unsupported files (.mp4, .exe)", "failed"),
    ]
    [failure] = library.failures()
    assert "a.mp4" in failure.message
