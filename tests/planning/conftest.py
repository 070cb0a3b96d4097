from tests.answers.conftest import scripted  # noqa: F401
from tests.graph.world import chat, open_session, session, web  # noqa: F401
