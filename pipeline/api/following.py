"""Waits for a Session without blocking the event loop, and stops a run whose caller has gone."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal, TypeVar
from weakref import WeakKeyDictionary

from anyio import CancelScope, CapacityLimiter, Semaphore, to_thread

from pipeline.chats.records import Step, Turn
from pipeline.chats.runner import OnStep
from pipeline.errors import GlassragError
from pipeline.session import Session

Lane = Literal["questions", "changes", "indexing"]
Begin = Callable[[OnStep], Turn]
OnEvent = Callable[[Turn | Step], Awaitable[None]]
T = TypeVar("T")

# Each library queues by itself, so one person's flood of requests holds up nobody else's.
AT_ONCE: dict[Lane, int] = {"questions": 4, "changes": 2, "indexing": 2}
_lanes: WeakKeyDictionary[Session, dict[Lane, Semaphore]] = WeakKeyDictionary()


async def in_lane(session: Session, lane: Lane, work: Callable[[], T]) -> T:
    async with _lane(session, lane):
        return await _in_own_thread(work)


async def follow(session: Session, begin: Begin, on_event: OnEvent | None = None) -> Turn:
    """Until the run ends or pauses; cancelling this stops it. `on_event` gets the turn as it begins, then each step."""
    loop = asyncio.get_running_loop()
    events: asyncio.Queue[Turn | Step | None] = asyncio.Queue()

    def post(step: Step | None) -> None:
        with suppress(RuntimeError):  # the server has shut down
            loop.call_soon_threadsafe(events.put_nowait, step)

    def post_the_end(turn: Turn) -> None:
        try:
            with suppress(GlassragError):  # met again below
                session.wait(turn.id)
        finally:
            post(None)

    async with _lane(session, "questions"):
        event: Turn | Step | None
        event = turn = await _in_own_thread(lambda: begin(post))
        threading.Thread(target=post_the_end, args=(turn,), daemon=True).start()
        try:
            while event:
                if on_event:
                    await on_event(event)
                event = await events.get()
        except BaseException:
            with CancelScope(shield=True):
                await _in_own_thread(lambda: session.stop(turn.id))
            raise
        return await _in_own_thread(lambda: session.wait(turn.id))


def _lane(session: Session, lane: Lane) -> Semaphore:
    return _lanes.setdefault(session, {}).setdefault(lane, Semaphore(AT_ONCE[lane]))


async def _in_own_thread(work: Callable[[], T]) -> T:
    """The shared threads also serve the page's files, so slow work must not fill them."""
    return await to_thread.run_sync(work, limiter=CapacityLimiter(1))
