"""The half of a Session that runs no graph: its settings, and what it does to and with its documents."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline import permissions
from pipeline.across import finding
from pipeline.answers.checks.layout import CheckedLine
from pipeline.answers.claims import split_into_lines
from pipeline.answers.review import checked_lines
from pipeline.chats import erasure
from pipeline.chats.records import Values
from pipeline.graph.parts import Parts
from pipeline.language.question import Question
from pipeline.library import labels as labelling
from pipeline.library.adding import pages
from pipeline.library.following import deleted_files
from pipeline.library.library import Library, Report
from pipeline.library.names import clean_name
from pipeline.library.records import Incoming, Labels, OnRemoval, Result
from pipeline.library.sharing.copies import Copies
from pipeline.llm.client import LanguageModel
from pipeline.models.local import Models
from pipeline.models.preparation import Progress
from pipeline.planning.limits import checked
from pipeline.readers.text.decoding import known_encoding
from pipeline.records import Citation, Passage, Scope
from pipeline.search.library import MATCH_IN_A_SEARCH, search_library
from pipeline.search.ranking import Ranking, SearchOptions
from pipeline.settings import Settings, load_settings, parse
from pipeline.storage.keys import with_provider_keys
from pipeline.storage.preferences import read_preferences, write_preferences
from pipeline.tables.answering import carried_out, checked_plan
from pipeline.tables.computing import Result as TableResult
from pipeline.web import fetching
from pipeline.web.errors import WebError

if TYPE_CHECKING:
    from pipeline.comparing.changes import Comparison


class LibrarySession:
    """Front ends read and label through `library`. `parts` are for the graph, never for a front end."""

    def __init__(self, settings: Settings | None, models: Models | None) -> None:
        self.parts = Parts(settings, models, self.follow_shares)
        self._copies = Copies(self.parts.database, erasure.erase_quotations)
        self._followed, self._following = read_preferences(self.parts.database), threading.Lock()
        self.follow_shares()

    def close(self) -> None:
        self.library.close()
        self._copies.close()
        self.parts.database.close()

    @property
    def settings(self) -> Settings:
        return self.parts.settings

    @property
    def library(self) -> Library:
        return self.parts.library

    @property
    def llm(self) -> LanguageModel | None:
        return self.parts.llm

    @property
    def web_providers(self) -> list[str]:
        return self.parts.web.providers

    @property
    def model_progress(self) -> Progress | None:
        """A first download or conversion that is under way."""
        return self.parts.models.progress

    def load_models(self) -> None:
        self.parts.models.warm_up()

    # Its settings

    @property
    def is_operator(self) -> bool:
        """False for a person who signed in, who can neither name files on the server nor change its models."""
        return not permissions.is_personal(self.settings.home)

    @property
    def web_mode_chosen(self) -> bool:
        """Until it is, a web pause offers "this time", "always" and "never" in place of "send" and "skip"."""
        decided = {*permissions.fixed_settings(self.settings.home), *read_preferences(self.parts.database)}
        return self.settings.web != "ask" or "web" in decided

    def choose(self, **chosen: str | float | bool | None) -> None:
        """Applies settings now and remembers them, keys in memory only. None or "" goes back to the default."""
        permissions.check_may_choose(self.settings.home, chosen)
        texts = {name: "" if value is None else str(value).strip() for name, value in chosen.items()}
        if texts.get("llm_url", "").rstrip("/") not in ("", self.settings.llm_url):
            texts.setdefault("llm_key", "")  # one server's key must not go to another
        defaults = {name: getattr(Settings(), name) for name in texts}
        settings = replace(self.settings, **defaults | parse({name: text for name, text in texts.items() if text}))
        write_preferences(self.parts.database, texts)
        self.parts.apply(settings)

    def follow_stored_settings(self) -> None:
        """Keys stay, but never go to another server."""
        with self._following:
            before, self._followed = self._followed, read_preferences(self.parts.database)
            if not (changed := {name for name, _ in before.items() ^ self._followed.items()}):
                return
            stored = load_settings(self._followed)
            if "llm_url" in changed and stored.llm_url != self.settings.llm_url:
                changed.add("llm_key")
            wanted = replace(self.settings, **{name: getattr(stored, name) for name in changed})
            if wanted != self.settings:
                self.parts.apply(with_provider_keys(wanted))

    def follow_shares(self) -> None:
        """Brings shared documents up to date. A front end that stays open calls it before each request."""
        if self._copies.follow():
            self.library.start_indexing()

    def refresh(self) -> None:
        """Takes over what another process or a restore has changed. A person's settings are for `Sessions` to give."""
        self.follow_shares()
        if self.is_operator:
            self.follow_stored_settings()

    # Reading its documents

    def search(self, query: str, count: int, scope: Scope | None = None) -> Ranking:
        """Retrieval alone, with no grade and no web."""
        asked, models = Question(checked(query)), self.parts.models
        options = SearchOptions.of(self.settings)
        return search_library(
            asked, self.library, models, scope, count, match_weight=MATCH_IN_A_SEARCH, options=options
        )

    def find(self, query: str, mode: finding.Mode = "words", scope: Scope | None = None) -> list[finding.Found]:
        """Every hit, by document."""
        return finding.find(finding.checked_words(query), mode, self.library, self.parts.models, scope)

    def compute(self, plan: Values, scope: Scope | None = None) -> TableResult:
        """A table's plan alone, with no model and no run. Raises QuestionError with the reason why it gives nothing."""
        return carried_out(*checked_plan(plan, self.library, scope), self.library)

    def check(self, question: str, answer: str, passages: Sequence[Passage]) -> Iterator[CheckedLine]:
        """The review alone, of an answer that was written anywhere."""
        return checked_lines(question, split_into_lines(answer), passages, self.parts.models)

    def compare(self, old: str, new: str | Incoming) -> "Comparison":
        """What changed from one document to another, or to a file that is not added. Raises QuestionError."""
        from pipeline.comparing.documents import compare_documents

        return compare_documents(self.library, old, new)

    def figures(self, query: str, scope: Scope | None = None) -> list[tuple[Citation, bytes]]:
        """The figures or tables with this number or subject: each one's caption, and a PNG. Raises NoSuchDocument."""
        from pipeline.export.pictures import pictures_asked_for

        return pictures_asked_for(checked(query), self.library, self.parts.models, scope)

    # Changing them

    def save_page(self, url: str) -> Result:
        """Adds a web page that an answer cited."""
        return self.library.add_page(self.parts.web.page(url))

    def add_address(
        self, url: str, labels: Labels | None = None, password: str | None = None, encoding: str | None = None
    ) -> Result:
        """Adds the page or file there, or fetches it again. Raises NotAllowed while the web is locked off."""
        url, given = fetching.checked_address(url, self.settings), labelling.checked(labels or {})
        encoding = encoding and known_encoding(encoding)
        try:
            offer = pages.offer_of(fetching.fetch(url, self.settings))
        except WebError as error:
            offer = pages.failed_offer(url, error.message)
        return self.library.take([replace(offer, labels=given, password=password, encoding=encoding)])[0]

    def remove(self, names: Sequence[str], *, keep_quotations: bool = False) -> int:
        """Removes them, and by default their text in chats and traces too. Returns how many answers quoted them."""
        documents = self.library.documents({"documents": list(map(clean_name, names))})
        count = self.library.answers_quoting(each.id for each in documents)
        self.library.remove(*names, on_removal=_on_removal(keep_quotations))
        return count

    def sync(
        self,
        folder: Path,
        labels: Labels | None = None,
        password: str | None = None,
        report: Report = lambda result: None,
        *,
        keep_quotations: bool = False,
        encoding: str | None = None,
    ) -> list[Result]:
        """A document whose file is gone is removed as by `remove`."""
        return self.library.sync(folder, labels, password, report, _on_removal(keep_quotations), encoding)

    def erase_quotations_of_deleted_files(self) -> None:
        """The watcher leaves them in the chats."""
        with self.parts.database.writing() as connection:
            deleted_files.take_from_chats(connection, erasure.erase_quotations)
        self.library.tidy()


def _on_removal(keep_quotations: bool) -> OnRemoval:
    return erasure.keep_quotations if keep_quotations else erasure.erase_quotations
