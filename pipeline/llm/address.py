"""Where a language model is: the hosted services that are known by name, and what an address implies."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Service:
    """`thinking` is the effort to ask for by default, where the service's models think unless told otherwise."""

    name: str
    url: str
    thinking: str | None = None


AZURE = Service("Azure OpenAI", "https://RESOURCE.openai.azure.com/openai/v1", "low")
ANTHROPIC = Service("Anthropic", "https://api.anthropic.com/v1")
SERVICES = (
    Service("OpenAI", "https://api.openai.com/v1", "low"),
    ANTHROPIC,
    Service("Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "low"),
    AZURE,
    Service("Mistral", "https://api.mistral.ai/v1"),
    Service("Groq", "https://api.groq.com/openai/v1"),
    Service("OpenRouter", "https://openrouter.ai/api/v1"),
)
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
_NEARBY_NAMES = (".local", ".lan", ".internal", ".home.arpa")


class Address:
    """Takes an address as people paste it: a bare host, the base, or that of the chat endpoint."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        name = parts.hostname or ""
        known = next((each for each in SERVICES if urlsplit(each.url).hostname == name), None)
        self.service = AZURE if name.endswith(_AZURE_HOSTS) else known
        if self.service:
            path = urlsplit(self.service.url).path
        else:
            path = re.sub(r"/chat/completions\Z", "", parts.path.rstrip("/")) or "/v1"
        self.base = f"{parts.scheme}://{parts.netloc}{path}"
        self.root = self.base.removesuffix("/v1")
        self.query = {} if self.service else dict(parse_qsl(parts.query))
        self.host = parts.netloc.rpartition("@")[2]
        self.has_password = "@" in parts.netloc
        try:
            number = ipaddress.ip_address(name)
        except ValueError:
            self.is_on_this_machine = name == "localhost"
            self.is_nearby = "." not in name or name.endswith(_NEARBY_NAMES)
        else:
            self.is_on_this_machine = number.is_loopback or number.is_unspecified
            self.is_nearby = not number.is_global

    def key_headers(self, key: str) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {key}"}
        if self.service is ANTHROPIC:  # its list of models is no part of its OpenAI-compatible side
            headers |= {"x-api-key": key, "anthropic-version": "2023-06-01"}
        if self.service is AZURE:  # nor is its list of deployments
            headers |= {"api-key": key}
        return headers
