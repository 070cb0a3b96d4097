"""Random changes to a folder and its library, checked against a plain dictionary."""

import random
from pathlib import Path

import pytest

from tests.library.support import found, texts, write

NAMES = ["a.txt", "b.txt", "c.txt", "x/a.txt", "y/a.txt"]
CONTENTS = [f"The word is {word}." for word in ("amber", "birch", "cedar", "delta")]
FOLDER = Path("folder")
ANCHOR = "This file keeps the folder from being empty."


class Machine:
    """`known` is what each file or upload held when the library last took it in.

    A file that a sync has left out is not written to, since it would stay out whatever it held.
    """

    def __init__(self, open_library, rng):
        self.open_library, self.rng = open_library, rng
        self.library = open_library()
        self.disk, self.known, self.removed, self.left_out = {}, {}, set(), set()
        write(FOLDER / "anchor.txt", ANCHOR)
        self.library.sync(FOLDER)

    def write_file(self):
        if (name := self.rng.choice(NAMES)) not in self.left_out:
            self.disk[name] = self.rng.choice(CONTENTS)
            write(FOLDER / name, self.disk[name])

    def add_file(self):
        if self.disk:
            name = self.rng.choice(sorted(self.disk))
            assert self.library.add([FOLDER / name])[0].status != "failed"
            self.known[name] = self.disk[name]
            if self.disk[name] in self.removed:
                self.removed.discard(self.disk[name])
                self.sync()

    def sync(self):
        assert all(each.status != "failed" for each in self.library.sync(FOLDER))
        if written_back := self.removed & {text for name, text in self.disk.items() if name in self.known}:
            self.removed -= written_back  # a file that is followed now holds it, so its other copies count again
            self.library.sync(FOLDER)
        self.known = {name: text for name, text in self.known.items() if name not in NAMES}
        self.known |= {name: text for name, text in self.disk.items() if text not in self.removed}
        self.left_out = set(self.disk) - set(self.known)

    def delete_or_rename_file(self):
        if self.disk:
            old, new = self.rng.choice(sorted(self.disk)), self.rng.choice([None, *NAMES])
            text = self.disk.pop(old)
            (FOLDER / old).unlink()
            if new and new not in self.left_out:
                self.disk[new] = text
                write(FOLDER / new, text)
            self.sync()

    def upload(self):
        text = self.rng.choice(CONTENTS)
        self.library.add_upload("upload.txt", text.encode(), clash="keep both")
        self.known[f"upload of {text}"] = text
        self.removed.discard(text)

    def remove(self):
        self.sync()
        text = self.rng.choice(CONTENTS)
        if names := [name for name, held in texts(self.library).items() if held == text]:
            self.library.remove(*names)
            self.known = {name: held for name, held in self.known.items() if held != text}
            self.removed.add(text)
            self.sync()

    def restart(self):
        self.library.close()
        self.library = self.open_library()

    def check(self):
        expected = {ANCHOR, *self.known.values()}
        held = texts(self.library)
        assert set(held.values()) == expected
        assert "" not in held
        assert self.library.passage_count() == len(held)
        if self.rng.random() < 0.2:
            self.library.wait_until_indexed()
            assert [set(each) for each in found(self.library, "word file", 50)] == [expected, expected]
        assert {path.read_text() for path in self.library.database.home.glob("originals/*")} == expected


@pytest.mark.parametrize(
    ("chroma_url", "seed"),
    [("embedded", 0), ("embedded", 1), pytest.param("server", 0, marks=pytest.mark.server)],
    indirect=["chroma_url"],
)
def test_nothing_is_lost_and_nothing_comes_back(open_library, chroma_url, seed):
    rng = random.Random(f"{seed} {bool(chroma_url)}")
    machine = Machine(lambda: open_library(chroma_url=chroma_url), rng)
    steps = ["write_file", "add_file", "sync", "delete_or_rename_file", "upload", "remove", "restart"]
    for step in rng.choices(steps, [8, 4, 3, 2, 1, 2, 1], k=120):
        getattr(machine, step)()
        machine.check()
