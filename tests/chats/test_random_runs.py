"""Whatever the user does, the servers hear just what the traces list, and only what each run's choices allow."""

import random
from collections import Counter
from contextlib import suppress
from urllib.parse import quote

import pytest

from pipeline.errors import QuestionError
from tests.answers.scripted_llm import ScriptedLLM
from tests.graph.world import LOCAL, NOWHERE, WEB, add, until
from tests.web.loopback import Response

PRIVATE = "Do otters know ann@example.org?"
CONFIDENTIAL = "Does the merger price include otter shares and Belgian patents?"
QUESTIONS = [LOCAL, WEB, WEB, NOWHERE, "And the crabs?", "Where do beavers build?", PRIVATE, CONFIDENTIAL]
MODES = ["off", "ask", "auto"]


class User:
    """Keeps its own account of what each run may send: `modes` by turn, and the queries that it has `allowed`."""

    def __init__(self, session, chat, web, seed):
        self.session, self.chat, self.web, self.chance = session, chat, web, random.Random(seed)
        self.modes, self.allowed, self.limited = {}, {}, set()

    def act(self):
        """One action, until its run has ended, paused or been stopped in the middle of a search."""
        self.web.gate.clear()
        searched, turn = len(self.web.queries), None
        with suppress(QuestionError):  # a change that this run cannot take
            turn = self._choose_action()
        if turn:
            until(lambda: self.web.queries[searched:] or not self._now(turn).active)
            if self._now(turn).active and self.chance.random() < 0.3:
                self.session.stop(turn.id)
        self.web.gate.set()
        if turn:
            assert self.session.wait(turn.id).status != "failed", self._now(turn).error
        assert len(self.web.queries[searched:]) <= (turn is not None)
        for query in self.web.queries[searched:]:
            self._check(turn, query)

    def _check(self, turn, query):
        mode = min(self.modes[turn.id], self.session.settings.web, key=MODES.index)
        assert mode != "off" and turn.query != CONFIDENTIAL
        if turn.id in self.allowed:
            assert query == self.allowed[turn.id]
        else:
            assert mode == "auto" and "@" not in query

    def _now(self, turn):
        return self.session.chats.turn(turn.id, trace=False)

    def _choose_action(self):
        turns, roll = self.session.chats.turns(self.chat.id), self.chance.random()
        if roll < (0.4 if self.session.settings.web == "off" else 0.12):
            return self.session.choose(web=self.chance.choice([*MODES, "auto", "ask"]))
        if roll < 0.16:
            return add(self.session, "manual.txt", f"The kettle warranty lasts {self.chance.randint(10, 99)} months.")
        if (paused := [each for each in turns if each.pause]) and roll < 0.7:
            return self._answer(self.chance.choice(paused))
        return self._rerun(self.chance.choice(turns)) if turns and self.chance.random() < 0.6 else self._ask()

    def _ask(self):
        turn = self.session.send(self.chat.id, self.chance.choice(QUESTIONS), step_through=self.chance.random() < 0.15)
        self.modes[turn.id] = self.session.settings.web
        return turn

    def _answer(self, turn):
        choice = self.chance.choice(["send", "send", "edit", "skip", "stop"])
        if choice == "stop":
            self.session.stop(turn.id)
        elif turn.pause.kind == "step":
            self.session.step(turn.id, to_end=choice != "skip")
        elif choice == "skip":
            self.allowed[turn.id] = None
            self.session.skip_web(turn.id)
        else:
            self.allowed[turn.id] = turn.pause.query if choice == "send" else f"otters {turn.id}"
            self.session.allow_web(turn.id, self.allowed[turn.id])
        return turn

    def _rerun(self, turn):
        session, mode = self.session, self.modes[turn.id]
        kind = self.chance.choice(["again", "documents", "anyway", "rerun", "rerun"])
        if kind == "again":
            rerun = session.ask_again(turn.id)
            mode = "ask" if mode == "off" and turn.id not in self.limited else mode
        elif kind == "documents":
            rerun, mode = session.documents_only(turn.id), "off"
        elif kind == "anyway":
            rerun, mode = session.search_web_anyway(turn.id), session.settings.web
        else:
            changes = self.chance.choice([{}, {"threshold": 0.9}, {"flag": 0}, {"question": WEB}])
            rerun = session.rerun(turn.id, self.chance.randrange(len(turn.steps) or 1), changes)
        if kind == "documents" or (kind != "anyway" and turn.id in self.limited):
            self.limited.add(rerun.id)
        self.modes[rerun.id] = min(mode, session.settings.web, key=MODES.index)
        return rerun


@pytest.mark.parametrize(("seed", "has_model"), [(0, False), (3, False), (5, True)])
def test_the_servers_logs_equal_the_traces_and_nothing_forbidden_leaves(session, chat, web, seed, has_model):
    add(session, "merger.txt", "The merger price includes otter shares.", collection="Board")
    session.library.set_never_web("Board", True)
    web.pages["Beavers"] = "Beavers build in streams."
    web.routes["/page/Beavers"] = Response(status=302, headers={"Location": "/gone"})
    user = User(session, chat, web, seed)
    with ScriptedLLM("NO_ANSWER") as llm:
        if has_model:
            session.choose(llm_url=llm.url, llm_model="scripted:cloud")  # a name that is run elsewhere
        for _ in range(20 if has_model else 40):
            user.act()
    listed = [each for turn in session.chats.turns(chat.id, trace=True) for each in turn.disclosures]
    heard = [each.parameters.get("q") or web.url + quote(each.path) for each in web.requests]
    assert Counter(each["sent"] for each in listed if each["to"] == "127.0.0.1") == Counter(heard)
    assert sum(each["to"] != "127.0.0.1" for each in listed) == len(llm.requests) + llm.trials
    assert web.queries and bool(llm.requests) == has_model
