from pathlib import Path

from pipeline.evaluation.store import Evaluations
from tests.graph.world import GATE, LOCAL, NOWHERE


def test_eval_explains_each_miss_and_keeps_its_results_only_when_asked(run, session):
    Path("set.csv").write_text(f"question,answer\n{LOCAL},36 months\n{GATE},4417\n{NOWHERE},Nobody\n")
    printed = run("eval", "set.csv").out
    assert f"Wrong answer: {LOCAL}" in printed and "grade: success_flag 0." in printed and "shown 33.3%" in printed
    assert Evaluations(session).all() == []
    (report,) = run("eval", "set.csv", "--json", "--keep").lines
    assert (report["right"], len(report["misses"])) == (33.3, 2)
    assert [each.name for each in Evaluations(session).all()] == ["set.csv"]
