"""Why a search or a download failed, in the kinds that call for different remedies."""

from enum import Enum

from pipeline.errors import GlassragError
from pipeline.notes import Note, listed, note

THE_PAGE = note("The page")


class Failure(Enum):
    NO_RESULTS = note("{who} found no results.")
    NO_READABLE_RESULTS = note("{who} found pages, but none could be read.")
    RATE_LIMIT = note("{who} is rate limiting requests; try again later.")
    QUOTA = note("{who} says that your plan's usage limit is reached.")
    BLOCKED = note("{who} blocked the request.")
    BLOCK_PAGE = note("{who} sent a block page that only a browser can pass.")
    RESTING = note("{who} blocked an earlier search, so it was not asked.")
    TIMEOUT = note("{who} timed out.")
    UNREACHABLE = note("{who} could not be reached; check the connection.")
    PROXY = note("{who} could not be reached through the proxy.")
    PROXY_KIND = note("{who} can be reached through http:// proxies only.")
    CERTIFICATE = note("{who} has a certificate that could not be verified.")
    NEEDS_KEY = note("{who} needs a valid API key; enter it in Settings.")
    BAD_KEY = note("{who} refused the API key; check it in Settings.")
    NEEDS_ADDRESS = note("{who} needs an address; enter it in Settings.")
    BAD_ADDRESS = note("{who} is not at that address; check it in Settings.")
    JSON_OFF = note("{who} refused; add json to its search.formats.")
    SERVER_ERROR = note("{who} failed.")
    BAD_REPLY = note("{who} sent a broken or unexpected reply.")
    TOO_LARGE = note("{who} sent more than the size limit.")
    NOT_PUBLIC = note("{who} is not a public http or https address.")
    UNREADABLE = note("{who} has no text that can be read.")


class WebError(GlassragError):
    """`who` is a provider or a host. `detail`, such as a status, never quotes a server, which could echo a key."""

    def __init__(self, failure: Failure, who: Note | str, detail: Note | str = "", advice: Note | None = None) -> None:
        self.failure, self.detail, self.advice = failure, detail, advice
        what = Note(key=failure.value["key"], values={"who": who})
        what = note("{sentence} ({detail})", sentence=what, detail=detail) if detail else what
        super().__init__(listed([what, advice]) if advice else what)


def is_outage(problem: object) -> bool:
    """Whether a stored problem tells, anywhere within it, of a provider that did not search."""
    if not isinstance(problem, dict):
        return False
    outages = [each.value["key"] for each in Failure if each not in (Failure.NO_RESULTS, Failure.NO_READABLE_RESULTS)]
    return problem["key"] in outages or any(map(is_outage, problem["values"].values()))
