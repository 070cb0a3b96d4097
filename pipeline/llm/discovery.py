"""Servers that people run themselves: finding them, asking for their context size, and Ollama's loads and pulls."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pipeline.errors import ModelError
from pipeline.llm.errors import SlowError, UnreachableError
from pipeline.llm.server import Server
from pipeline.notes import note

USUAL_SERVERS = {
    "Ollama": "http://127.0.0.1:11434/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
    "llama.cpp": "http://127.0.0.1:8080/v1",
}
RECOMMENDED = "qwen3:4b-instruct"
RECOMMENDED_SIZE = "2.5 GB"
_LOAD_SECONDS = 300  # what Ollama itself allows
_PROBE_SECONDS = 2
_SHOW_SECONDS = 10
_CONTEXT_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")


@dataclass(frozen=True)
class Offer:
    """A server that answers, and its models."""

    url: str
    models: list[str]
    is_ollama: bool


@dataclass(frozen=True)
class Facts:
    """`context` is None where the server does not tell, as Ollama does not until the model is loaded."""

    context: int | None = None
    is_ollama: bool = False


def find_servers() -> dict[str, Offer]:
    """Asks only the usual ports of this machine, and sends no key."""

    def probe(url: str) -> Offer | None:
        with suppress(ModelError):
            return offer_at(url, silence=_PROBE_SECONDS)
        return None

    import openai  # noqa: F401  (once, before the threads need it)

    with ThreadPoolExecutor() as pool:
        offers = pool.map(probe, USUAL_SERVERS.values())
        return {name: offer for name, offer in zip(USUAL_SERVERS, offers, strict=True) if offer}


def offer_at(url: str, key: str | None = None, silence: float = 10) -> Offer:
    """Raises ModelError."""
    server = Server(url, key)
    models = sorted(server.models(silence))
    return Offer(url, models, not server.address.service and facts_of(server, "", (_ollama,)).is_ollama)


def _ollama(server: Server, model: str) -> Facts:
    names = model.lower(), f"{model.lower()}:latest"
    loaded = [each for each in server.native("/api/ps")["models"] if each["name"].lower() in names]
    return Facts(_size(loaded[0].get("context_length")) if loaded else None, is_ollama=True)


def _llama_cpp(server: Server, model: str) -> Facts:
    return Facts(_size(server.native("/props")["default_generation_settings"]["n_ctx"]))


def _lm_studio(server: Server, model: str) -> Facts:
    listed = {each["id"]: each for each in server.native("/api/v0/models")["data"] if each["state"]}
    return Facts(_size(listed[model].get("loaded_context_length")))


def _listed(server: Server, model: str) -> Facts:
    """vLLM and several gateways give it in the list of models."""
    entry = server.models()[model]
    return Facts(next(filter(None, (_size(entry.get(name)) for name in _CONTEXT_FIELDS)), None))


def facts_of(
    server: Server,
    model: str,
    ways: tuple[Callable[[Server, str], Facts], ...] = (_ollama, _llama_cpp, _lm_studio, _listed),
) -> Facts:
    """Each kind of server tells in its own way. Raises ModelError only if the server does not answer at all."""
    for ask in ways:
        try:
            return ask(server, model)
        except UnreachableError:
            raise
        except SlowError:
            break
        except (ModelError, LookupError, TypeError, AttributeError):  # it is another kind of server
            continue
    return Facts()


def loaded_facts(server: Server, model: str) -> Facts:
    """Has Ollama load the model first, with a wait of its own: it abandons a load when its client leaves."""
    facts = facts_of(server, model)
    if not facts.is_ollama or facts.context:
        return facts
    with suppress(ModelError):  # the chat request meets the same fault, and explains it
        list(server.native_lines("/api/generate", {"model": model}, _LOAD_SECONDS))
    return facts_of(server, model)


def cannot_think(server: Server, model: str) -> bool:
    """Whether Ollama says so. Some of the models that can will think even when they are told not to."""
    with suppress(ModelError, LookupError, TypeError, ValueError):
        shown = list(server.native_lines("/api/show", {"model": model}, _SHOW_SECONDS))
        return "thinking" not in shown[0]["capabilities"]
    return False


def pull(server: Server, model: str) -> Iterator[tuple[int, int]]:
    """Has Ollama download a model, and yields the bytes done and known of. Raises ModelError."""
    layers: dict[str, tuple[int, int]] = {}
    for event in server.native_lines("/api/pull", {"model": model}, _LOAD_SECONDS):
        if event.get("status") == "success":
            return
        if event.get("total"):
            layers[event.get("digest", "")] = event.get("completed", 0), event["total"]
            yield sum(done for done, _ in layers.values()), sum(total for _, total in layers.values())
    raise ModelError(
        note("The download of {model} broke off. Start it again, and it goes on from where it stopped.", model=model)
    )


def _size(value: Any) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
