"""Why a search or a download failed, in the kinds that call for different remedies."""

from typing import Literal

from pipeline.errors import GlassragError

Failure = Literal[
    "no_results",
    "rate_limit",
    "blocked",
    "timeout",
    "unreachable",
    "certificate",
    "bad_key",
    "not_set_up",
    "bad_reply",
    "too_large",
    "forbidden_address",
    "unreadable",
]

_WORDING: dict[Failure, tuple[str, str]] = {
    "no_results": ("found no results", "검색 결과가 없습니다"),
    "rate_limit": ("is rate limiting requests; try again later", "요청 한도를 넘었습니다. 잠시 후 다시 시도하세요"),
    "blocked": ("blocked the request", "요청이 차단되었습니다"),
    "timeout": ("timed out", "응답 시간이 초과되었습니다"),
    "unreachable": ("could not be reached; check the connection", "연결할 수 없습니다. 네트워크를 확인하세요"),
    "certificate": ("has a certificate that could not be verified", "인증서를 확인할 수 없습니다"),
    "bad_key": ("refused the API key; check it in Settings", "API 키가 거부되었습니다. 설정에서 확인하세요"),
    "not_set_up": ("is not set up", "설정이 필요합니다"),
    "bad_reply": ("failed", "오류가 발생했습니다"),
    "too_large": ("sent more than the size limit", "응답이 크기 제한을 넘었습니다"),
    "forbidden_address": ("is not a public http or https address", "공개된 http 또는 https 주소가 아닙니다"),
    "unreadable": ("has no text that can be read", "읽을 수 있는 글이 없습니다"),
}


class WebError(GlassragError):
    """`who` is a provider or a host. `detail` is always our own wording, since a server's could echo a key."""

    def __init__(self, failure: Failure, who: str, detail: str = "") -> None:
        self.failure, self.who, self.detail = failure, who, detail
        super().__init__(self.sentence())

    def sentence(self, korean: bool = False) -> str:
        english, in_korean = _WORDING[self.failure]
        what = f"{self.who}: {in_korean}" if korean else f"{self.who} {english}"
        return f"{what} ({self.detail})." if self.detail else f"{what}."
