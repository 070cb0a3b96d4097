"""The one thing that front ends call. Making one loads no model and does not import LangGraph."""

from pipeline.session.asking import Session

__all__ = ["Session"]
