"""The stores, models and clients that outlast a question."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace

from pipeline.library.library import Library
from pipeline.llm.client import LanguageModel, connect
from pipeline.models.local import Models
from pipeline.settings import (
    Settings,
    Tuning,
    check_for_one_run,
    checked_tuning,
    from_environment,
    load_settings,
    tuning_of,
)
from pipeline.storage.database import Database
from pipeline.storage.keys import with_provider_keys
from pipeline.storage.preferences import read_preferences
from pipeline.web.fallback import Web

MODEL_SETTINGS = ("embedding_model", "judge_model", "reranker_model")


class Parts:
    """Without `settings`, they come from the environment and from what the user chose in the app."""

    def __init__(
        self,
        settings: Settings | None = None,
        models: Models | None = None,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_change = on_change
        self.database = Database((settings or load_settings()).home)
        self.settings = settings or with_provider_keys(load_settings(read_preferences(self.database)))
        self.models = models or Models(self.settings)
        self.library = Library(self.settings, self.database, self.models.embedder, self._on_change)
        self.web = Web(self.settings)
        self.llm = connect(self.settings)
        self._other_llms: dict[str, LanguageModel | None] = {}  # kept, since each learns about its model

    def tuned(self, tuning: Tuning) -> "Parts":
        """For one run: the same stores, with these settings changed. Raises SettingError."""
        own = tuning_of(self.settings)
        if not (changed := {name: value for name, value in checked_tuning(tuning).items() if value != own[name]}):
            return self
        check_for_one_run(changed, self.settings)
        tuned = copy(self)
        tuned.settings = replace(self.settings, **changed)
        if model := changed.get("llm_model"):
            if "llm_role" not in from_environment():  # trust in one model does not pass to the next
                tuned.settings = replace(tuned.settings, llm_role=None)
            tuned.llm = self._other_llms.setdefault(model, connect(tuned.settings))
        elif "llm_model" in changed:
            tuned.settings, tuned.llm = replace(tuned.settings, llm_url=None), None
        return tuned

    def apply(self, settings: Settings, models: Models | None = None) -> None:
        """Takes new settings, rebuilding the costly parts only if they are affected. `models` are shared ones."""
        if models is None and any(getattr(settings, name) != getattr(self.settings, name) for name in MODEL_SETTINGS):
            models = Models(settings)
        new_models = models not in (None, self.models)
        self.models = models or self.models
        if new_models or (settings.chroma_url, settings.quota) != (self.settings.chroma_url, self.settings.quota):
            self.library.close()
            self.library = Library(settings, self.database, self.models.embedder, self._on_change)
            self.library.start_indexing()
        if settings.passage_size != self.settings.passage_size:
            self.library.cut_at(settings.passage_size)
        web = Web(settings)
        web.keep_rests(self.web)
        self.web, self.llm, self.settings = web, connect(settings), settings
        self._other_llms = {}
