from tests.graph.world import chat, open_session, session, web  # noqa: F401
