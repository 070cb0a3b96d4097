"""An evaluation on a thread of its own, so that a click or a reload in the app does not end it."""

import logging
import threading
from collections.abc import Sequence

from pipeline.assistant import Assistant
from pipeline.errors import GlassragError
from pipeline.evaluation.cases import Case
from pipeline.evaluation.running import Result, run_case


class Job:
    """Starts at once. `results` grows as it goes; `problem` says why it ended early."""

    def __init__(self, assistant: Assistant, name: str, cases: Sequence[Case]) -> None:
        self.name = name
        self.total = len(cases)
        self.threshold = assistant.settings.threshold
        self.results: list[Result] = []
        self.problem: str | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(assistant, cases), name="evaluation", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        """After the question in hand."""
        self._stopping.set()

    def _run(self, assistant: Assistant, cases: Sequence[Case]) -> None:
        try:
            with assistant.database.reading() as connection:
                earlier = [row["id"] for row in connection.execute("SELECT id FROM turns WHERE chat_id IS NULL")]
            assistant.chats.delete_turns(earlier)
            for case in cases:
                if self._stopping.is_set():
                    return
                self.results.append(run_case(assistant, case, threshold=self.threshold, store=True))
        except GlassragError as error:
            self.problem = str(error)
        except Exception:
            logging.getLogger(__name__).exception("The evaluation failed")
            self.problem = "Something went wrong in Glassrag. The terminal has the details."
