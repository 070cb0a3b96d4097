from pathlib import Path

from pipeline.evaluation.store import Evaluations
from tests.graph.world import GATE, LOCAL, NOWHERE


def test_eval_explains_each_miss_and_keeps_its_results_only_when_asked(run, session):
    Path("set.csv").write_text(f"question,answer\n{LOCAL},36 months\n{GATE},4417\n{NOWHERE},Nobody\n")
    printed = run("eval", "set.csv").out
    assert (
        f"Wrong answer: {LOCAL}" in printed
        and "grade: success_flag 0." in printed
        and "shown 1 of 3 (33.3%)" in printed
    )
    assert "where it was lost: not read from the file" in printed and "2  Not read from the file" in printed
    assert Evaluations(session).all() == []
    (report,) = run("eval", "set.csv", "--json", "--keep").lines
    assert (report["right"], len(report["misses"])) == (33.3, 2)
    assert [each.name for each in Evaluations(session).all()] == ["set.csv"]


def test_eval_tries_settings_under_a_name_and_changes_none(run, session):
    Path("set.csv").write_text(f"question,answer\n{GATE},4417\n")
    Path("weight.txt").write_text("2\n")
    changes = ["--set", "threshold=1", "--set", "passage_size=50", "--set", "keyword-weight=@weight.txt"]
    (report,) = run("eval", "set.csv", "--json", "--name", "strict", *changes).lines
    assert (report["counts"]["declined"], report["lost"]["under_threshold"]) == ({"count": 1, "of": 1}, 1)
    (kept,) = Evaluations(session).all()
    assert (kept.name, kept.settings["passage_size"], kept.settings["keyword_weight"]) == ("strict", 50, 2)
    assert (session.settings.threshold, session.settings.passage_size) == (0.5, 200)
