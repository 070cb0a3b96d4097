"""Settings: the environment wins, then `.env`, then what the user chose in the app, then the defaults here."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_cache_path, user_data_path

from pipeline.errors import SettingError
from pipeline.notes import Note, note
from pipeline.records import WebMode

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"

WEB_MODES = ("auto", "ask", "off")
WEB_PROVIDERS = ("duckduckgo", "wikipedia", "searxng", "tavily", "brave")
SECRETS = frozenset({"llm_key", "tavily_key", "brave_key"})

PASSAGE_SIZES = 50, 300  # tokens; the judge reads no more than 320, with the question
CANDIDATES = 1, 100
KEYWORD_WEIGHTS = 0.0, 10.0
LONGEST_PROMPT = 8000  # characters
# Each prompt, with what it must mention for the model's reply to be understood.
PROMPTS = {
    "answer_prompt": ("[1]", "NO_ANSWER"),
    "judge_prompt": ("[1]", "NO_ANSWER"),
    "plan_prompt": ("JSON", '"question"'),
    "cell_prompt": ("[1]", "NO_ANSWER"),
    "summary_prompt": ("[1]",),
    "rewrite_prompt": ("[1]",),
}
TUNABLE = ("passage_size", "candidates", "keyword_weight", "llm_model", *PROMPTS)
Tuning = dict[str, Any]  # values of some of these, by name. None for `llm_model` is no language model.


@dataclass(frozen=True)
class Settings:
    """Each field is the variable GLASSRAG_<NAME>. docs/reference/settings.md explains them."""

    home: Path = field(default_factory=lambda: user_data_path("glassrag", appauthor=False))
    cache: Path = field(default_factory=lambda: user_cache_path("glassrag", appauthor=False))
    web: WebMode = "ask"
    web_provider: str | None = None
    web_contact: str | None = None
    searxng_url: str | None = None
    tavily_key: str | None = field(default=None, repr=False)
    tavily_key_store: str | None = None
    brave_key: str | None = field(default=None, repr=False)
    brave_key_store: str | None = None
    allow_private_hosts: tuple[str, ...] = ()
    llm_url: str | None = None
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)
    llm_key_store: str | None = None
    llm_context: int | None = None
    llm_thinking: str | None = None
    llm_role: str | None = None
    llm_timeout: float = 60
    embedding_model: str = DEFAULT_EMBEDDER
    judge_model: str | None = None
    reranker_model: str | None = None
    chroma_url: str | None = None
    chroma_token: str | None = field(default=None, repr=False)
    chroma_tenant: str | None = None
    chroma_database: str | None = None
    threshold: float = 0.5
    passage_size: int = 200
    candidates: int | None = None  # None reads on while one is likely to beat the best so far
    keyword_weight: float = 0.5  # against 1 for vectors
    answer_prompt: str | None = None  # None is Glassrag's own, in answers/prompts.py
    judge_prompt: str | None = None
    plan_prompt: str | None = None
    cell_prompt: str | None = None
    summary_prompt: str | None = None
    rewrite_prompt: str | None = None
    graph: Path | None = None
    language: str | None = None
    otel: bool = False
    quota: int = 1000


def variable(name: str) -> str:
    return f"GLASSRAG_{name.upper()}"


def from_environment() -> dict[str, str]:
    """The settings given in the environment or a `.env`, by field name."""
    return given_variables(*(each.name for each in fields(Settings)))


def environment() -> dict[str, str | None]:
    """The process's variables, over the working folder's `.env`, over the library's, which an MCP client finds too."""
    nearer = {**_env_file(Path(".env")), **os.environ}
    return {**_env_file(_home_in(nearer) / ".env"), **nearer}


def given_variables(*names: str) -> dict[str, str]:
    given = environment()
    values = {name: (given.get(variable(name)) or "").strip() for name in names}
    return {name: value for name, value in values.items() if value}


def parse(values: Mapping[str, str]) -> dict[str, Any]:
    """Typed values for `Settings(**...)` or `dataclasses.replace`. For what was chosen in the app."""
    if "graph" in values:
        raise SettingError(note("The graph file runs code, so only the environment or the library's .env can name it."))
    return {name: _parsed(name, value, note("This setting")) for name, value in values.items()}


def tuning_of(settings: Settings) -> Tuning:
    model = (settings.llm_model or "") if settings.llm_url else None
    return {name: getattr(settings, name) for name in TUNABLE} | {"llm_model": model}


def checked_tuning(given: Mapping[str, Any]) -> Tuning:
    """Typed and within bounds, or a SettingError. None or "" is the default."""
    tuning = Tuning()
    for name, value in given.items():
        if name not in TUNABLE:
            known = ", ".join(TUNABLE)
            raise SettingError(note("{name} cannot be changed for a run. These can: {known}.", name=name, known=known))
        text = "" if value is None else str(value).strip()
        tuning[name] = _parsed(name, text, name) if text else getattr(Settings, name)
    return tuning


def check_for_one_run(tuning: Tuning, settings: Settings) -> None:
    if tuning.get("passage_size", settings.passage_size) != settings.passage_size:
        raise SettingError(note("The passage size cannot be changed for one run. Try it in an evaluation."))
    if tuning.get("llm_model") and not settings.llm_url:
        raise SettingError(note("No language model's server is connected. Connect one in Settings."))


def load_settings(chosen: Mapping[str, str] | None = None) -> Settings:
    given = {**(chosen or {}), **from_environment()}
    parsed = {name: _parsed(name, value, variable(name)) for name, value in given.items()}
    return replace(Settings(**parsed), graph=graph_file())


def graph_file() -> Path | None:
    """It runs code, so the working folder's `.env` can name neither it nor the library whose `.env` does."""
    name = variable("graph")
    if not (given := given_variables("graph").get("graph")):
        return None
    if name in os.environ:
        return _folder(given)
    trusted = _home_in(os.environ)
    if given != (_env_file(trusted / ".env").get(name) or "").strip():
        refusal = note(
            "{name} runs code, so a .env that is found through the working folder cannot set it. "
            "Set it in the environment, or in {path}.",
            name=name,
            path=str(trusted / ".env"),
        )
        raise SettingError(refusal)
    return trusted / Path(given).expanduser()


def home_folder() -> Path:
    """Known even while another setting is wrong."""
    return _home_in(environment())


def _home_in(variables: Mapping[str, str | None]) -> Path:
    given = (variables.get(variable("home")) or "").strip()
    return _folder(given) if given else Settings().home


def _env_file(path: Path) -> dict[str, str | None]:
    """Windows PowerShell writes it as UTF-16."""
    encoding = json.detect_encoding(path.read_bytes()) if path.is_file() else "utf-8"
    try:
        return dotenv_values(path, encoding=encoding)
    except UnicodeDecodeError as error:
        raise SettingError(note("{path} cannot be read. Save it as UTF-8.", path=str(path.absolute()))) from error


def _parsed(name: str, value: str, called: Note | str) -> Any:
    try:
        return _PARSERS.get(name, str)(value)
    except ValueError as error:
        raise SettingError(note("{setting} must be {wanted}.", setting=called, wanted=error.args[0])) from error


def _one_of(*choices: str) -> Callable[[str], str]:
    def choose(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError(note("one of {choices}, not {value!r}", choices=", ".join(choices), value=value))
        return value.lower()

    return choose


def _between(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def bounded(value: str) -> float:
        try:
            if low <= (number := kind(value)) <= high:
                return number
        except ValueError:
            pass
        raise ValueError(note("a number from {low} to {high}, not {value!r}", low=low, high=high, value=value))

    return bounded


def _prompt(*needed: str) -> Callable[[str], str]:
    def complete(value: str) -> str:
        if len(value) > LONGEST_PROMPT:
            raise ValueError(note("at most {count:,} characters long", count=LONGEST_PROMPT))
        if lacking := [each for each in needed if each not in value]:
            wanted = note(
                "a prompt that mentions {words}, or the model's replies cannot be read", words=", ".join(lacking)
            )
            raise ValueError(wanted)
        return value.replace("\r\n", "\n")

    return complete


def _url(value: str) -> str:
    with suppress(ValueError):  # an unclosed bracket, say
        if (parts := urlsplit(value)).scheme in ("http", "https") and parts.hostname:
            return value.rstrip("/")
    raise ValueError(note("an address that starts with http:// or https://"))


def _contact(value: str) -> str:
    if not re.fullmatch(r"(?=[!-'*-~]{3,200}\Z)(?:https?://.+|.+@.+)", value):  # it stands in a header's brackets
        raise ValueError(note("an e-mail or web address, in plain ASCII"))
    return value


def _folder(value: str) -> Path:
    return Path(value).expanduser().absolute()


_PARSERS: dict[str, Callable[[str], Any]] = {
    "home": _folder,
    "cache": _folder,
    "web": _one_of(*WEB_MODES),
    "web_provider": _one_of(*WEB_PROVIDERS),
    "web_contact": _contact,
    "searxng_url": _url,
    "allow_private_hosts": lambda value: tuple(host.strip().lower() for host in value.split(",") if host.strip()),
    "llm_url": _url,
    **{f"{name}_store": _one_of("keyring", "memory") for name in SECRETS},
    "llm_thinking": _one_of("none", "low", "medium", "high"),
    "llm_role": _one_of("judge", "writer"),
    "llm_context": _between(int, 512, 10_000_000),
    "llm_timeout": _between(float, 1, 3600),
    "chroma_url": _url,
    "quota": _between(int, 0, 10_000_000),
    "threshold": _between(float, 0, 1),
    "passage_size": _between(int, *PASSAGE_SIZES),
    "candidates": _between(int, *CANDIDATES),
    "keyword_weight": _between(float, *KEYWORD_WEIGHTS),
    **{name: _prompt(*needed) for name, needed in PROMPTS.items()},
    "language": _one_of("en", "ko"),
    "otel": lambda value: _one_of("on", "off", "1", "0", "true", "false")(value) in ("on", "1", "true"),
}
