from tests.cli.in_process import models, run  # noqa: F401
from tests.graph.world import assistant, chat, open_assistant, web  # noqa: F401
