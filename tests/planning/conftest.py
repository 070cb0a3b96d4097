from tests.answers.conftest import scripted  # noqa: F401
from tests.graph.world import assistant, chat, open_assistant, web  # noqa: F401
