"""The entry in langgraph.json. Given a function, LangGraph's server would load the models again for every request."""

from pipeline.graph.build import build_graph

graph = build_graph()
