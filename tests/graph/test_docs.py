import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.graph.world import add

ROOT = Path(__file__).parents[2]
COMMAND = """
import pipeline.cli, pipeline.graph.parts as parts, tests.fakes as fakes
parts.Models = lambda settings: fakes.FakeModels()
pipeline.cli.main()
"""


def side(diff, sign):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in (" ", sign))


def test_the_example_of_adding_a_node_works_as_written(session):
    page = (ROOT / "docs" / "adding-a-node.md").read_text(encoding="utf-8")
    shutil.copytree(ROOT / "pipeline", "pipeline")
    for named, diff in re.findall(r"`(pipeline/\S+\.py)`:|```diff\n(.*?)```", page, re.DOTALL):
        if named:
            file = Path(named)
            continue
        source = file.read_text(encoding="utf-8")
        assert source.count(side(diff, "-")) == 1, diff
        file.write_text(source.replace(side(diff, "-"), side(diff, "+")), encoding="utf-8")

    add(session, "handbook.txt", "Full-time employees receive 27 days of paid annual leave.")
    command = [sys.executable, "-c", COMMAND, "ask", "--trace", re.search(r'ask --trace "(.*)"', page)[1]]
    ran = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, encoding="utf-8")
    assert re.search(r"```text\n(.*?)```", page, re.DOTALL)[1] in ran.stderr
    assert "27 days" in ran.stdout
