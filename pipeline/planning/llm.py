"""The planner where a language model is set."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from pipeline.answers import packing, prompts
from pipeline.language.question import Question
from pipeline.library.library import Library
from pipeline.llm.client import LanguageModel, ModelCall, PromptMessage, prompt_cost
from pipeline.llm.reply import json_in
from pipeline.llm.tokens import clip_to_tokens, estimate_tokens
from pipeline.llm.trial import may_judge, try_out
from pipeline.models.local import Models
from pipeline.notes import Note, note
from pipeline.planning.history import trim_history
from pipeline.planning.plans import Plan, Planner, Request
from pipeline.records import Message, Passage, Scope
from pipeline.scripts import is_korean
from pipeline.search.library import search_library
from pipeline.search.ranking import SearchOptions
from pipeline.settings import Settings
from pipeline.tables.prompting import describe_tables

_EXCERPTS = 5
_EXCERPT_TOKENS = 70
_MOST_PARTS = _MOST_SEARCHES = _MOST_TABLE_PLANS = 3
_LONGEST_REPLY = 3000  # characters

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class _Reply(BaseModel):
    question: _Words
    parts: list[_Words] = Field(default=[])
    searches: list[_Words] = Field(default=[])
    tables: list[dict[str, Any]] = Field(default=[])  # checked against the table when they are carried out


@dataclass(frozen=True)
class ModelPlanner:
    """The local plan holds for what needs no search, and where the model is too weak or fails."""

    local: Planner
    llm: LanguageModel
    library: Library
    models: Models
    settings: Settings

    def plan(self, query: str, history: Sequence[Message], scope: Scope | None) -> Plan:
        plan = self.local.plan(query, history, scope)
        if plan.request["kind"] != "question":
            return plan
        if may_judge(self.settings) is None:
            try_out(self.llm, self.settings)
            if not (history or self.library.tables(scope)):  # a simple question costs two calls at most
                return plan
        if not may_judge(self.settings) or not (history or self.library.passage_count()):
            return plan
        return self._planned(query, self._with_chat(plan, history), scope)

    def _with_chat(self, plan: Plan, history: Sequence[Message]) -> Plan:
        if not history:
            return plan
        said = [Message(role=each["role"], content=each["content"]) for each in history]
        conversation = trim_history(said, self.llm, summarise="earlier" in plan.request)
        return replace(plan, request=plan.request | {"conversation": conversation})

    def _planned(self, query: str, plan: Plan, scope: Scope | None) -> Plan:
        messages, excerpts = self._prompt(query, plan, scope)
        call = self.llm.complete("plan the search", messages, _LONGEST_REPLY, quoting=excerpts)
        plan = replace(plan, excerpts=excerpts)
        reply = _read(call, query)
        if not isinstance(reply, _Reply):
            return replace(plan, resolution=note("{fault} {local_plan}", fault=reply, local_plan=plan.resolution))
        # Alone, a question keeps the user's own words, which may go to the web unasked.
        question, request = query, Request(kind="question", by_model=True)
        if conversation := plan.request.get("conversation"):
            question, request["conversation"] = reply.question, conversation
        if is_followed_up := question != query:
            request["leads"] = plan.request.get("leads", [])
        return replace(
            plan,
            question=question,
            resolution=note("The language model resolved the question from the chat, and worded the searches.")
            if is_followed_up
            else note("The language model worded the searches."),
            request=request,
            parts=reply.parts[:_MOST_PARTS] if len(reply.parts) > 1 else [],
            searches=reply.searches[:_MOST_SEARCHES],
            table_plans=reply.tables[:_MOST_TABLE_PLANS],
        )

    def _prompt(self, query: str, plan: Plan, scope: Scope | None) -> tuple[list[PromptMessage], list[Passage]]:
        """Also gives a passage of each document that the prompt shows. The chat takes the room first, then tables."""
        kept, question = plan.request.get("conversation"), Question(plan.question, plan.request.get("earlier", ()))
        chat = prompts.show_chat(kept["messages"], kept["summary"]) if kept else ""
        planning = prompts.filled(prompts.chosen(self.settings, "plan_prompt"), query)
        system, user = planning, f"\n{chat}Last message: {prompts.as_data(query)}"
        options = SearchOptions.of(self.settings)
        hits = search_library(question, self.library, self.models, scope, _EXCERPTS, options=options).kept
        rows: list[Passage] = []
        for description, row in describe_tables(question.in_words, hits, self.library, scope):
            told = f"{planning}{prompts.PLAN_TABLES} Today is {datetime.date.today()}."
            more = told, prompts.wrapped(prompts.as_data(description)) + user
            if prompt_cost(prompts.messages(*more)) <= self.llm.prompt_limit:
                (system, user), rows = more, [*rows, row]
        room = self.llm.prompt_limit - prompt_cost(prompts.messages(system, user))
        starts: list[Passage] = [{**each, "text": _start_of(each["text"])} for each in hits]
        excerpts = packing.in_reading_order(packing.fitting(starts, room))
        return prompts.messages(system, packing.shown(excerpts) + user), [*excerpts, *rows]


def _start_of(text: str) -> str:
    return text if estimate_tokens(text) <= _EXCERPT_TOKENS else f"{clip_to_tokens(text, _EXCERPT_TOKENS)}…"


def _read(call: ModelCall, query: str) -> _Reply | Note | str:
    """The reply, or why it cannot be used."""
    if call["problem"]:
        return call["problem"]
    try:
        reply = _Reply.model_validate({key: held for key, held in (json_in(call["reply"]) or {}).items() if held})
    except ValidationError:
        return note("The language model's reply is not a plan.")
    if is_korean(query) != is_korean(reply.question):
        return note("The language model's plan puts the question in another language.")
    if set(re.findall(r"\d+", query)) - set(re.findall(r"\d+", reply.question)):
        return note("The language model's plan lost a number of the question.")
    return reply
