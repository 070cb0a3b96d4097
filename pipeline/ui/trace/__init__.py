"""The trace panel: the graph, each step of a run, and reruns."""
