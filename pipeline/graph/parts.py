"""What the nodes work with. None of it enters the state, so no client or key reaches a checkpoint or a trace."""

import threading
from dataclasses import dataclass, field

from pipeline.library.library import Library
from pipeline.models.llm import connect
from pipeline.models.local import Models
from pipeline.settings import Settings, load_settings
from pipeline.storage.database import Database
from pipeline.storage.preferences import read_preferences
from pipeline.web.fallback import Web


class Parts:
    """Without `settings`, they come from the environment and from what the user chose in the app."""

    def __init__(self, settings: Settings | None = None, models: Models | None = None) -> None:
        self.database = Database((settings or load_settings()).home)
        self.settings = settings or load_settings(read_preferences(self.database))
        self.models = models or Models(self.settings)
        self.library = Library(self.settings, self.database, self.models.embedder)
        self.web = Web(self.settings)
        self.llm = connect(self.settings)

    def apply(self, settings: Settings) -> None:
        """Takes new settings, rebuilding the costly parts only if they are affected."""
        new_embedder = settings.embedding_model != self.settings.embedding_model
        if new_embedder:
            self.models = Models(settings)
        if new_embedder or settings.chroma_url != self.settings.chroma_url:
            self.library.close()
            self.library = Library(settings, self.database, self.models.embedder)
            self.library.start_indexing()
        self.web, self.llm, self.settings = Web(settings), connect(settings), settings


class StoppedError(Exception):
    """Ends a run that nobody is waiting for any more."""


@dataclass(frozen=True)
class Caller:
    """The run's context: who is waiting for the answer. A plain `invoke` has none, and so never pauses.

    `has_decided` is set when the user has just answered a pause, so that their word counts whatever the mode is by now.
    """

    can_ask: bool = False
    has_decided: bool = False
    stop: threading.Event = field(default_factory=threading.Event)
