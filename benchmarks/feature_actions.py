"""The features that are more than one question. Each is done through a door, and says whether its result is right."""

import json
import zipfile
from typing import Any

from benchmarks.doors import DOORS, CommandLine
from benchmarks.feature_inputs import AMOUNTS, NEW_TERMS, OLD_TERMS, Author, Inputs
from benchmarks.question_sets import write_files

ACTIONS = (
    "find",
    "grid",
    "compare",
    "lost",
    "evaluate",
    "add",
    "remove",
    "sync",
    "backup",
    "address",
    "watch",
    "share",
)


class Actions:
    def __init__(self, door: Any, author: Author, inputs: Inputs) -> None:
        self.door, self._author, self._inputs = door, author, inputs
        self._library, self._folder = door.bench.observer.library, door.bench.folder / type(door).__name__
        self._before = {each.name for each in self._library.documents()}

    def find(self) -> bool:
        found = self.door.find("deposit")
        return all(name in found for name in self._inputs.leases)

    def grid(self) -> bool:
        amount = AMOUNTS[list(DOORS.values()).index(type(self.door))]  # or it would continue the last door's grid
        cells = self.door.grid(f"How much is the {amount}?")
        return all(f"{each[amount]} euros" in cells for each in self._inputs.leases.values())

    def compare(self) -> bool:
        changes = self.door.compare(OLD_TERMS, NEW_TERMS)
        return all(figure in changes for figure in self._inputs.revised)

    def lost(self) -> bool:
        """Words that stand nowhere take longest, since every document is looked through."""
        return "Not read from the file" in self.door.lost(self._inputs.cases["fact"][0].query, "Owls nest in barns")

    def evaluate(self) -> bool:
        cases = [
            {"question": f"How much is the deposit in {name}?", "answer": amounts["deposit"]}
            for name, amounts in self._inputs.leases.items()
        ]
        files = {"cases.jsonl": "\n".join(map(json.dumps, cases)).encode()}
        [measured] = json.loads(self.door.evaluate(write_files(files, self._folder) / "cases.jsonl"))
        return measured["questions"] == len(cases) and not measured["misses"]

    def add(self) -> bool:
        files = {"logbook.md": self._author.long_document()}
        self.door.add(write_files(files, self._folder) / "logbook.md")
        return self._holds(files)

    def remove(self) -> bool:
        self.door.remove("logbook.md")
        return "logbook.md" not in self._added()

    def sync(self) -> bool:
        """A new folder; then again, with a fifth of its files deleted and a fifth changed."""
        files = self._author.notes()
        self.door.sync(notes := write_files(files, self._folder / "notes"))
        names = list(files)
        for name in names[::5]:
            (notes / name).unlink()
            del files[name]
        changed = dict(zip(names[1::5], self._author.notes().values(), strict=False))
        self.door.sync(write_files(changed, notes))
        return self._holds(files | changed) and self._added().isdisjoint(names[::5])

    def backup(self) -> bool:
        self._folder.mkdir(exist_ok=True)
        self.door.backup(self._folder / "backup.zip")
        with zipfile.ZipFile(self._folder / "backup.zip") as archive:
            return archive.testzip() is None and len(archive.namelist()) > len(self._library.documents())

    def address(self) -> bool:
        (title, text), web, before = self._author.web_page(), self.door.bench.web, self._added()
        web.pages[title] = text
        self.door.address(web.page_url(title))
        return self._holds(dict.fromkeys(self._added() - before or [title], text.encode()))

    def watch(self) -> bool:
        files = self._author.notes()
        self.door.watch(self._folder / "watched", files)
        return self._holds(files)

    def share(self) -> bool:
        names = list(self._inputs.documents)
        self._library.edit(names, {"collection": "Team"})
        listed = self.door.share("Team")
        return all(name in listed for name in names)

    def undo(self) -> None:
        for folder in self._library.synced_folders():  # or the next app would take its files in again
            self._library.unfollow(folder)
        if left := self._added():
            CommandLine(self.door.bench).remove(*left)

    def _added(self) -> set[str]:
        return {each.name for each in self._library.documents()} - self._before

    def _holds(self, files: dict[str, bytes]) -> bool:
        if not files.keys() <= self._added() or self._library.unindexed_count():
            return False
        return all(self._library.text(name).endswith(data.decode().splitlines()[-1]) for name, data in files.items())
