from tests.graph.world import assistant, chat, open_assistant, web  # noqa: F401
