import json
from pathlib import Path

from pipeline.cli import entry
from pipeline.graph import parts
from tests.fakes import FakeModels

SOURCE = "The warranty lasts 24 months."


def test_each_line_gets_its_sentences_and_a_bad_one_fails_alone(monkeypatch, capsys):
    monkeypatch.setattr(parts, "Models", lambda settings: FakeModels())
    lines = [
        {"question": "How long?", "answer": f"{SOURCE} It lasts 36 months.", "passages": ["Other words.", SOURCE]},
        {"answer": SOURCE, "passages": []},
        {"answer": SOURCE, "passages": SOURCE},
        {"answer": "long " * 5000, "passages": [SOURCE]},
        {"passages": [SOURCE]},
    ]
    Path("answers.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert entry.run(["check", "--batch", "answers.jsonl"]) == 1
    checked, without_passages, *refused = map(json.loads, capsys.readouterr().out.splitlines())
    assert checked["sentences"] == [
        {"text": SOURCE, "supported": True, "quotes": [SOURCE]},
        {
            "text": "It lasts 36 months.",
            "supported": False,
            "reason": "it has a number that the sources do not give (36 months)",
        },
    ]
    assert [each["supported"] for each in without_passages["sentences"]] == [False]
    assert [bool(each["error"]) for each in refused] == [True] * 3
