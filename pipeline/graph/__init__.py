"""The LangGraph graph. Read build.py first, then state.py, nodes.py and routing.py."""
