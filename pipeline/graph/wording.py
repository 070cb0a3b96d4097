"""What the graph says to the user, in English and Korean."""

from pipeline.language.scripts import in_language_of

_SENTENCES = {
    "no answer": ("I found no answer.", "답을 찾지 못했습니다."),
    "empty library": (
        "Your library is empty, so add a document first.",
        "라이브러리가 비어 있으니 먼저 문서를 추가하세요.",
    ),
    "not in documents": ("Your documents do not answer this question.", "문서에는 이 질문의 답이 없습니다."),
    "not in scope": (
        "The documents that this chat is limited to do not answer this question.",
        "이 대화에서 선택한 문서에는 이 질문의 답이 없습니다.",
    ),
    "not on the web": ("The web pages that were found do not answer it.", "웹에서 찾은 페이지에도 답이 없습니다."),
    "set aside": (
        "What was found was set aside for this run, as you asked.",
        "요청하신 대로 이번 실행에서는 찾은 내용을 제외했습니다.",
    ),
    "declined": (
        "The language model found no answer in the passages that matched.",
        "언어 모델이 검색된 구절에서 답을 찾지 못했습니다.",
    ),
    "unsupported": (
        "The answer could not be traced to a source that is still there, so it was withheld.",
        "답의 출처를 확인할 수 없어 답변을 보류했습니다.",
    ),
    "expired": (
        "{source} matches, but it expired on {day} and was not used.",
        "{source} 문서가 질문과 관련 있지만, {day}에 유효 기간이 끝나 사용하지 않았습니다.",
    ),
    "web off": (
        "The web was not searched, because web search is off.",
        "웹 검색이 꺼져 있어 웹은 검색하지 않았습니다.",
    ),
    "web off here": (
        "The web was not searched, because this question was limited to your documents.",
        "이 질문은 문서에서만 찾도록 되어 있어 웹은 검색하지 않았습니다.",
    ),
    "web forbidden": (
        "The web was not searched, because the collection “{collection}” is marked “never use the web”.",
        "“{collection}” 컬렉션이 “웹 사용 안 함”으로 설정되어 있어 웹은 검색하지 않았습니다.",
    ),
    "web skipped": ("You chose not to search the web.", "요청하신 대로 웹은 검색하지 않았습니다."),
    "web needs leave": (
        "Nothing was sent to the web, because that needs your permission and nobody could be asked. "
        "To allow it, set GLASSRAG_WEB=auto or pass --web auto, or ask in the app or a terminal.",
        "웹 검색에는 허락이 필요한데 물어볼 수 없어 아무것도 보내지 않았습니다. "
        "허용하려면 GLASSRAG_WEB=auto 또는 --web auto를 지정하거나, 앱이나 터미널에서 질문하세요.",
    ),
    "query needs leave": (
        "Nothing was sent to the web. {reason} Such a query needs your permission, and nobody could be asked. "
        "To allow it, ask in the app or a terminal, where you can check the query first.",
        "웹에는 아무것도 보내지 않았습니다. {reason} 이런 검색어는 허락이 필요한데 물어볼 수 없었습니다. "
        "허용하려면 검색어를 먼저 확인할 수 있는 앱이나 터미널에서 질문하세요.",
    ),
    "web failed": ("The web search failed. {problem}", "웹 검색에 실패했습니다. {problem}"),
}


def say(name: str, query: str, **values: object) -> str:
    """The named sentence, in the language of `query`."""
    return in_language_of(query, *_SENTENCES[name]).format(**values)
