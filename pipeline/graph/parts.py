"""The stores, models and clients that outlast a question."""

from pipeline.library.library import Library
from pipeline.llm.client import connect
from pipeline.models.local import Models
from pipeline.settings import Settings, load_settings
from pipeline.storage.database import Database
from pipeline.storage.keys import with_provider_keys
from pipeline.storage.preferences import read_preferences
from pipeline.web.fallback import Web

_MODELS = ("embedding_model", "judge_model", "reranker_model")


class Parts:
    """Without `settings`, they come from the environment and from what the user chose in the app."""

    def __init__(self, settings: Settings | None = None, models: Models | None = None) -> None:
        self.database = Database((settings or load_settings()).home)
        self.settings = settings or with_provider_keys(load_settings(read_preferences(self.database)))
        self.models = models or Models(self.settings)
        self.library = Library(self.settings, self.database, self.models.embedder)
        self.web = Web(self.settings)
        self.llm = connect(self.settings)

    def apply(self, settings: Settings, models: Models | None = None) -> None:
        """Takes new settings, rebuilding the costly parts only if they are affected. `models` are shared ones."""
        if models is None and any(getattr(settings, name) != getattr(self.settings, name) for name in _MODELS):
            models = Models(settings)
        new_models = models not in (None, self.models)
        self.models = models or self.models
        if new_models or settings.chroma_url != self.settings.chroma_url:
            self.library.close()
            self.library = Library(settings, self.database, self.models.embedder)
            self.library.start_indexing()
        web = Web(settings)
        web.keep_rests(self.web)
        self.web, self.llm, self.settings = web, connect(settings), settings
