import random
from types import SimpleNamespace

import pytest
from streamlit.proto.Common_pb2 import ChatInputValue
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.scriptrunner import RerunData

from pipeline import streamlit_internals as inputs


@pytest.fixture
def run(monkeypatch):
    context = SimpleNamespace(has_script_started=True, page_script_hash="chat")
    monkeypatch.setattr(inputs, "get_script_run_ctx", lambda: context)
    return context


def from_browser(question=None, page="chat"):
    widgets = [WidgetState(id="box", chat_input_value=ChatInputValue(data=question))] if question else []
    return RerunData(widget_states=WidgetStates(widgets=widgets), page_script_hash=page)


def questions_in(request):
    states = request.rerun_data.widget_states if request and request.type.name == "RERUN" else None
    return [widget.chat_input_value.data for widget in states.widgets] if states else []


def test_every_question_arrives_once_and_in_order_whatever_comes_between(run):
    for seed in range(200):
        chance, requests, sent, arrived = random.Random(seed), inputs.PatientRequests(), [], []
        for number in range(20):
            match chance.choice(["question", "question", "click", "own rerun", "yield"]):
                case "question":
                    sent.append(str(number))
                    requests.request_rerun(from_browser(sent[-1]))
                case "click":
                    requests.request_rerun(from_browser())
                case "own rerun":
                    requests.request_rerun(RerunData(page_script_hash="chat"))
                case "yield":
                    arrived += questions_in(requests.on_scriptrunner_yield())
        while (request := requests.on_scriptrunner_ready()).type.name == "RERUN":
            arrived += questions_in(request)
        assert arrived == sent


def test_a_callback_is_not_cut_short_and_a_move_to_another_page_survives_a_rerun(run):
    requests, run.has_script_started = inputs.PatientRequests(), False
    requests.request_rerun(from_browser(page="settings"))
    assert requests.on_scriptrunner_yield() is None
    run.has_script_started = True
    requests.request_rerun(RerunData(page_script_hash="chat"))
    assert requests.on_scriptrunner_yield().rerun_data.page_script_hash == "settings"
