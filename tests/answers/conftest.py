from contextlib import ExitStack

import pytest

from pipeline.llm.client import connect
from tests.answers.scripted_llm import ScriptedLLM
from tests.graph.world import chat, open_session, session, web  # noqa: F401


@pytest.fixture
def scripted(settings):
    """`server, llm = scripted("a reply", llm_context=1024)`"""
    with ExitStack() as stack:

        def start(*replies, **changes):
            server = stack.enter_context(ScriptedLLM(*replies))
            return server, connect(server.settings(settings, **changes))

        yield start
