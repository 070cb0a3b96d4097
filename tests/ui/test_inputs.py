"""The queue of the browser's messages, without a browser. test_bursts.py has the real thing."""

import random
from types import SimpleNamespace

import pytest
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.Common_pb2 import ChatInputValue
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.scriptrunner import RerunData

from pipeline import streamlit_internals as internals

QUESTION = WidgetState(id="box", chat_input_value=ChatInputValue(data="Why?"))
TICK = WidgetState(id="tick", bool_value=True)


@pytest.fixture
def run(monkeypatch):
    context = SimpleNamespace(has_script_started=True)
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: context)
    return context


def message(*widgets, **rest):
    return RerunData(widget_states=WidgetStates(widgets=widgets), **rest)


def begin(run, requests):
    """As Streamlit does before a run's callbacks."""
    run.has_script_started = False
    assert requests.on_scriptrunner_yield() is None
    run.has_script_started = True


def test_every_input_arrives_once_and_in_order_whatever_comes_between(run):
    for seed in range(300):
        chance, requests, sent, arrived = random.Random(seed), internals.OrderedRequests(), [], []
        for number in map(str, range(20)):
            match chance.choice(["input", "input", "poll", "own rerun", "yield", "yield"]):
                case "input":
                    sent.append(number)
                    widget, fragment = chance.choice([QUESTION, TICK]), chance.choice([None, None, "trace"])
                    requests.request_rerun(message(widget, query_string=number, fragment_id=fragment))
                case "poll":
                    requests.request_rerun(message(fragment_id="watch", is_auto_rerun=True))
                case "own rerun":
                    requests.request_rerun(RerunData())
                case "yield" if request := requests.on_scriptrunner_yield():
                    arrived.append(request.rerun_data.query_string)
                    begin(run, requests)
        while (request := requests.on_scriptrunner_ready()).type.name == "RERUN":
            arrived.append(request.rerun_data.query_string)
        assert list(filter(None, arrived)) == sent


@pytest.mark.parametrize(("widget", "is_cut_short"), [(QUESTION, False), (TICK, True)])
def test_a_run_is_cut_short_only_after_its_callbacks_and_only_without_a_click(run, widget, is_cut_short):
    requests = internals.OrderedRequests()
    for each in (widget, TICK, TICK):
        requests.request_rerun(message(each))
    requests.on_scriptrunner_ready()
    begin(run, requests)
    assert bool(requests.on_scriptrunner_yield()) == is_cut_short
    assert requests.on_scriptrunner_yield() is None  # from a `finally` block, where it would replace the first


def test_a_poll_carries_no_input_and_a_click_outlives_its_fragment(monkeypatch):
    monkeypatch.setattr(internals, "_request_rerun", lambda session, message: None)
    session = SimpleNamespace(has_fragment=lambda name: False)
    states = WidgetStates(widgets=[QUESTION])
    poll, click = (ClientState(widget_states=states, fragment_id="gone", is_auto_rerun=each) for each in (True, False))
    for each in (poll, click):
        internals._receive(session, each)
    assert (len(poll.widget_states.widgets), poll.fragment_id) == (0, "gone")
    assert (len(click.widget_states.widgets), click.fragment_id) == (1, "")


def test_an_ending_run_is_replaced_only_by_a_whole_one(monkeypatch):
    started = []
    monkeypatch.setattr(internals, "_create_scriptrunner", lambda session, request: started.append(request))
    idle, ending = SimpleNamespace(_scriptrunner=None), SimpleNamespace(_scriptrunner=object())
    poll, click = message(fragment_id="watch", is_auto_rerun=True), message(QUESTION, fragment_id="trace")
    for session, request in ((ending, poll), (idle, poll), (ending, click), (idle, click)):
        internals._start_runner(session, request)
    assert started == [poll, message(QUESTION), click]
