"""Why a search or a download failed, in the kinds that call for different remedies."""

from enum import Enum

from pipeline.errors import GlassragError


class Failure(Enum):
    """Each value is its wording in English and in Korean."""

    NO_RESULTS = "found no results", "검색 결과가 없습니다"
    NO_READABLE_RESULTS = "found pages, but none could be read", "찾은 페이지를 하나도 읽을 수 없습니다"
    RATE_LIMIT = "is rate limiting requests; try again later", "요청 한도를 넘었습니다. 잠시 후 다시 시도하세요"
    QUOTA = "says that your plan's usage limit is reached", "요금제의 사용 한도에 도달했습니다"
    BLOCKED = "blocked the request", "요청이 차단되었습니다"
    BLOCK_PAGE = "sent a block page that only a browser can pass", "브라우저만 통과할 수 있는 차단 페이지를 보냈습니다"
    TIMEOUT = "timed out", "응답 시간이 초과되었습니다"
    UNREACHABLE = "could not be reached; check the connection", "연결할 수 없습니다. 네트워크를 확인하세요"
    PROXY = "could not be reached through the proxy", "프록시를 통해 연결할 수 없습니다"
    PROXY_KIND = "can be reached through http:// proxies only", "http:// 프록시만 사용할 수 있습니다"
    CERTIFICATE = "has a certificate that could not be verified", "인증서를 확인할 수 없습니다"
    NEEDS_KEY = "needs a valid API key; enter it in Settings", "올바른 API 키가 필요합니다. 설정에서 입력하세요"
    BAD_KEY = "refused the API key; check it in Settings", "API 키가 거부되었습니다. 설정에서 확인하세요"
    NEEDS_ADDRESS = "needs an address; enter it in Settings", "주소가 필요합니다. 설정에서 입력하세요"
    BAD_ADDRESS = "is not at that address; check it in Settings", "주소가 맞지 않습니다. 설정에서 확인하세요"
    JSON_OFF = "refused; add json to its search.formats", "요청이 거부되었습니다. search.formats에 json을 추가하세요"
    SERVER_ERROR = "failed", "오류가 발생했습니다"
    BAD_REPLY = "sent a broken or unexpected reply", "응답이 손상되었거나 형식이 다릅니다"
    TOO_LARGE = "sent more than the size limit", "응답이 크기 제한을 넘었습니다"
    NOT_PUBLIC = "is not a public http or https address", "공개된 http 또는 https 주소가 아닙니다"
    UNREADABLE = "has no text that can be read", "읽을 수 있는 글이 없습니다"


class WebError(GlassragError):
    """`who` is a provider or a host. `detail`, such as a status, never quotes a server, which could echo a key."""

    def __init__(self, failure: Failure, who: str, detail: str = "") -> None:
        self.failure, self.who, self.detail = failure, who, detail
        super().__init__(self.sentence())

    def sentence(self, korean: bool = False) -> str:
        english, in_korean = self.failure.value
        what = f"{self.who}: {in_korean}" if korean else f"{self.who} {english}"
        return f"{what} ({self.detail})." if self.detail else f"{what}."
