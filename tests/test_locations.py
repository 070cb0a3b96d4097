import pytest

from pipeline.ui.trace.evidence import passage_line
from tests.answers.review_cases import passage


@pytest.mark.parametrize(("stored", "shown"), [("page 3", "3쪽"), ("search snippet", "검색 결과 요약")])
def test_a_korean_trace_gives_a_passages_location_in_korean(monkeypatch, stored, shown):
    monkeypatch.setattr("pipeline.ui.language.current", lambda: "ko")
    assert f", {shown}<" in passage_line(passage("Text.") | {"location": stored})
