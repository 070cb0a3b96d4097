"""The planner where a language model is set."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.models.heads import split_follow_up
from pipeline.models.llm import LanguageModel, OnText
from pipeline.planning.history import trim_history
from pipeline.planning.plans import Conversation, Plan, Planner
from pipeline.planning.rewriting import rewrite_followup
from pipeline.records import Message, Scope


class ModelPlanner:
    """The model makes a follow-up stand alone. The local plan holds for the rest, and where the model fails."""

    def __init__(self, local: Planner, llm: LanguageModel) -> None:
        self._local = local
        self._llm = llm

    def plan(self, query: str, history: Sequence[Message], scope: Scope | None, on_text: OnText) -> Plan:
        plan = self._local.plan(query, history, scope, on_text)
        if not history or plan.rejected is not None or (plan.request and plan.request["kind"] != "table"):
            return plan
        chat = trim_history([Message(role=m["role"], content=m["content"]) for m in history], self._llm, on_text)
        conversation = Conversation(
            messages=chat["messages"],
            summary=chat["summary"],
            kept_turns=chat["kept_turns"],
            dropped_turns=chat["dropped_turns"],
        )
        plan = replace(plan, conversation=conversation, calls=chat["calls"])
        if not split_follow_up(plan.question)[0]:  # the model could drag a new subject back to the old one
            return plan
        rewrite = rewrite_followup(query, chat["messages"], self._llm, chat["summary"], on_text)
        plan = replace(plan, resolution=rewrite["reason"], calls=plan.calls + rewrite["calls"])
        return replace(plan, question=rewrite["query"], parts=[]) if rewrite["query"] else plan
