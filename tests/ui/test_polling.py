from types import SimpleNamespace

from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.scriptrunner import RerunData

from pipeline import streamlit_internals as polling


def test_only_a_bare_poll_that_meets_an_ending_run_is_skipped(monkeypatch):
    started = []
    monkeypatch.setattr(polling, "_start_runner", lambda session, request: started.append(request))
    idle, ending = SimpleNamespace(_scriptrunner=None), SimpleNamespace(_scriptrunner=object())
    poll, redraw = RerunData(is_auto_rerun=True), RerunData()
    click = RerunData(is_auto_rerun=True, widget_states=WidgetStates(widgets=[WidgetState(trigger_value=True)]))
    for session, request in ((ending, poll), (idle, poll), (ending, redraw), (ending, click)):
        polling._start_unless_polling(session, request)
    assert started == [poll, redraw, click]
