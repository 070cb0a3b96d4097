"""What the user is told about text in pictures."""

import platform
import sys
from contextlib import suppress
from typing import Literal

from pipeline.notes import Note, note

Problem = Literal["needs OCR", "needs Korean", "failed", "blank", "unsure", "read", "skipped", "skipped within"]

# By the ID or ID_LIKE of /etc/os-release.
_LINUX_COMMANDS = {
    "debian": "sudo apt install tesseract-ocr tesseract-ocr-kor",
    "fedora": "sudo dnf install tesseract tesseract-langpack-kor",
    "arch": "sudo pacman -S tesseract tesseract-data-eng tesseract-data-kor",
    "suse": "sudo zypper install tesseract-ocr tesseract-ocr-traineddata-korean",
    "alpine": "apk add tesseract-ocr tesseract-ocr-data-eng tesseract-ocr-data-kor",
}


def warning(problem: Problem, where: Note) -> Note:
    install = note(
        "Install Tesseract with Korean ({how}), then remove the file and add it again.", how=_how_to_install()
    )
    return {
        "needs OCR": note(
            "Text in {where} was not read, because it needs OCR. {install}", where=where, install=install
        ),
        "needs Korean": note("Any Korean in {where} was not read. {install}", where=where, install=install),
        "failed": note("Tesseract failed on {where}, so the text there was not read.", where=where),
        "blank": note("No text could be made out in {where}.", where=where),
        "unsure": note("The scan of {where} is hard to read, so words may be wrong or missing.", where=where),
        "read": note("Text in {where} was read by OCR, which can miss or misread a word.", where=where),
        "skipped": note("Any text inside {where} was not read.", where=where),
        "skipped within": note("Any text inside the pictures on {where} was not read.", where=where),
    }[problem]


def _how_to_install() -> Note | str:
    if sys.platform == "win32":
        return note("run UB Mannheim's installer, and tick Korean under “Additional language data”")
    if sys.platform == "darwin":
        return "brew install tesseract tesseract-lang"
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        for family in [release["ID"], *release.get("ID_LIKE", "").split()]:
            if family in _LINUX_COMMANDS:
                return _LINUX_COMMANDS[family]
    return note("from your system's package manager")
