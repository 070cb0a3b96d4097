"""A graph file of the user's own, first of all those that docs/reference/own-graph.md prints."""

import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline.chats.choices import choices_of
from pipeline.cli.entry import run
from pipeline.errors import SettingError
from pipeline.graph import parts
from pipeline.graph.build import build_graph
from pipeline.samples import sample_documents
from pipeline.session import Session
from pipeline.settings import load_settings
from tests.graph.world import GATE, LOCAL, WEB, add, nodes_of, say
from tests.library.support import files_holding

PAGE = (Path(__file__).parents[2] / "docs/reference/own-graph.md").read_text(encoding="utf-8")
A_NODE, JUDGE_AND_WRITER = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
LEAVE = re.search(r'ask --trace "(.*)"', PAGE)[1]
HANDBOOK = "Full-time employees receive 27 days of paid annual leave."


def saved(code, name="my_graph.py"):
    Path(name).write_text(code, encoding="utf-8")
    return Path(name).absolute()


def one_node(body, place='before="grade"'):
    adding = f"def customise(graph):\n    graph.add_node(mine, {place}, keys=['own'])"
    return f"def mine(state, context):\n    {body}\n{adding}"


@pytest.fixture
def with_graph(session, open_session):
    return lambda code, **changes: open_session(graph=saved(code), **changes)


@pytest.fixture
def with_samples(settings, real_models):
    with closing(Session(replace(settings, graph=saved(A_NODE), web="off"), real_models)) as opened:
        opened.library.add(sample_documents())
        opened.library.wait_until_indexed()
        yield opened


@pytest.mark.models
def test_the_tutorial_works_as_written_for_a_passage_and_for_a_table(with_samples, real_models, monkeypatch, capsys):
    own = with_samples
    turn = own.ask("Which spare part has the highest RRP?")
    assert nodes_of(turn) == ["resolve_query", "expand_terms", "search_local", "compute_table"]
    assert (turn.state["expanded"], turn.citations[0]["source"]) == (["RRP"], "spare-parts.csv")
    monkeypatch.setenv(*re.search(r"export (\w+)=(\S+)", PAGE).groups())
    monkeypatch.setattr(parts, "Models", lambda settings: real_models)
    assert run(["ask", "--trace", LEAVE]) == 0
    printed = capsys.readouterr()
    assert re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1] in printed.err
    assert "27 days" in printed.out
    assert "27 days" in build_graph(own.parts).invoke({"query": LEAVE})["response"]


def test_the_tutorials_judge_and_writer_take_the_place_of_glassrags(with_graph):
    own = with_graph(JUDGE_AND_WRITER, web="off")
    turn = own.ask(GATE)
    assert (turn.response, turn.confidence) == ("- The orchard gate code is 4417 zephyrine. [1]", 5 / 6)
    assert own.ask(GATE, threshold=0.9).route == "none"


def test_a_writers_invention_gives_way_to_the_quotation(with_graph):
    code = "def customise(graph):\n    graph.replace_writer(lambda *given: 'The orchard gate code is 1234. [1]')"
    turn = with_graph(code).ask(GATE)
    assert ("4417" in turn.response, "1234" in turn.response, "1234" in turn.state["draft"]["text"]) == (
        True,
        False,
        True,
    )


def test_nodes_run_in_the_order_added_and_one_after_the_grade_steers_the_router(with_graph):
    code = """
def first(state, context): return {"success_flag": 0, "own": "overruled"}
def second(state, context): pass
def sign(state, context): return {"response": f"{state['own']}: {state['response']}"}
def customise(graph):
    graph.add_node(first, after="grade", keys=["own"])
    graph.add_node(second, after="grade")
    graph.add_node(sign, before="END")
"""
    turn = with_graph(code, web="off").ask(GATE)
    assert nodes_of(turn)[2:] == ["grade", "first", "second", "ask_web", "abstain", "sign"]
    assert (turn.steps[4].branch["label"], turn.response[:10]) == ("try web", "overruled:")


def test_a_rerun_keeps_a_nodes_keys_and_starts_afresh_under_another_graph(session, chat, with_graph):
    before = say(session, chat, LOCAL)
    own = with_graph(A_NODE)
    under_it = own.wait(own.rerun(before.id, 3).id)
    assert (nodes_of(under_it)[1], choices_of(under_it).differences(choices_of(before))) == ("expand_terms", ["graph"])
    late = own.wait(own.rerun(under_it.id, 4).id)
    assert (late.inherits(late.steps[1]), late.state["expanded"], late.route) == (True, [], "local")
    assert "expand_terms" not in nodes_of(session.wait(session.rerun(late.id, 4).id))


def test_a_pause_from_under_another_graph_goes_on(with_graph, open_session, chat):
    paused = say(with_graph(one_node("pass", 'before="ask_web"'), web="ask"), chat, WEB)
    plain = open_session(web="ask")
    plain.allow_web(paused.id, WEB)
    assert plain.wait(paused.id).route == "web"


@pytest.mark.parametrize(
    ("body", "place", "is_answer_kept"),
    [
        ("return {'own': context.library.text('gate.txt')}", 'before="search_local"', True),
        ("return {'own': [each['passage']['text'] for each in state['candidates']]}", 'before="grade"', True),
        ("return {'response': state['response'] + context.library.text('gate.txt')}", 'before="END"', False),
        ("return {'passages': [each | {'more': each['text']} for each in state['passages']]}", 'before="grade"', True),
        ("raise ValueError([each['passage']['text'] for each in state['candidates']])", 'before="grade"', False),
    ],
)
def test_text_that_a_node_copied_does_not_outlive_its_document(with_graph, chat, settings, body, place, is_answer_kept):
    own = with_graph(one_node(body, place))
    turn = say(own, chat, LOCAL)
    assert "zephyrine" in repr((turn.steps[turn.position_of("mine")], turn.error))
    say(own, chat, "Thanks")
    own.remove(["gate.txt"])
    assert files_holding(settings.home, "zephyrine") == []
    assert ("24 months" in own.chats.turn(turn.id).response) == is_answer_kept


def test_a_node_that_only_signs_the_answer_does_not_cost_it_when_another_document_goes(with_graph, chat):
    own = with_graph(one_node("return {'response': state['response'] + ' Yours'}", 'before="END"'))
    turn = say(own, chat, LOCAL)
    own.remove(["gate.txt"])
    assert own.chats.turn(turn.id).response == turn.response


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("x = 1\ndef customise(graph)\n", "line 2: SyntaxError"),
        ("\nimport no_such_thing", "line 2: ModuleNotFoundError"),
        ("x = 1", "line 1: It needs a function called customise"),
        (one_node("pass", 'before="serch"'), "line 4: before='serch' is no place for a node. These are: search_local"),
        (one_node("pass", 'before="search_web"'), "line 4: before='search_web' is no place"),
        (one_node("pass").replace(", context", ""), "line 4: Give a plain function that takes (state, context)"),
        (one_node("pass").replace("mine", "grade"), "line 4: A node cannot be called grade"),
        (one_node("return state['questoin']"), "line 2: KeyError: 'questoin'"),
        (one_node("return {'other': 1}"), "line 1: The state has no key 'other'"),
        (one_node("return {'own': {1}}"), "line 1: TypeError: Object of type set"),
        (one_node("return 'text'"), "line 1: A node must return a dict"),
        ("def customise(graph):\n    graph.replace_judge(lambda *given: [7])", "line 2: A judge must return a number"),
    ],
)
def test_a_mistake_is_one_line_with_the_file_and_the_line(open_session, code, told):
    own = open_session(graph=saved(code), web="off")
    add(own, "handbook.txt", HANDBOOK)
    try:
        said = own.ask(LEAVE).error
    except SettingError as error:
        said = str(error)
    assert (said.startswith(f"my_graph.py, {told}"), "\n" in said) == (True, False), said


@pytest.mark.parametrize("more", ["", "GLASSRAG_HOME=.\n"])
def test_the_working_folders_env_file_cannot_run_code(monkeypatch, more):
    if more:
        monkeypatch.delenv("GLASSRAG_HOME")
        monkeypatch.setattr("pipeline.settings.user_data_path", lambda *_, **__: Path("default").absolute())
    Path(".env").write_text(f"{more}GLASSRAG_GRAPH=my_graph.py\n", encoding="utf-8")
    with pytest.raises(SettingError, match="GLASSRAG_GRAPH runs code"):
        load_settings()


def test_the_librarys_env_file_can_name_it_but_no_stored_choice_can(open_session, settings):
    with pytest.raises(SettingError, match="runs code"):
        open_session().choose(graph="my_graph.py")
    assert load_settings({"graph": "from_a_backup.py"}).graph is None
    (settings.home / ".env").write_text("GLASSRAG_GRAPH=my_graph.py\n", encoding="utf-8")
    assert load_settings().graph == settings.home / "my_graph.py"
