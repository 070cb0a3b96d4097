from tests.cli.in_process import models, run  # noqa: F401
from tests.graph.world import chat, open_session, session, web  # noqa: F401
