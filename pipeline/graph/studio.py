"""The entry in langgraph.json. LangGraph's server would try to fill in `build_graph`'s parameters."""

from langgraph.graph.state import CompiledStateGraph

from pipeline.graph.build import build_graph


def make_graph() -> CompiledStateGraph:
    return build_graph()
