"""A language model as the judge. It lives beside the writers, since one call gives both its verdict and its draft."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.answers import prompts
from pipeline.answers.drafts import cited_in, rewordings_in, room_for_passages, write_answer
from pipeline.answers.review import only_seems_to_decline
from pipeline.judging.grades import Grade
from pipeline.judging.trained import TrainedJudge
from pipeline.language.question import Question
from pipeline.llm.client import LanguageModel, OnText
from pipeline.models.local import Models
from pipeline.records import Passage


def room_to_read(question: str, llm: LanguageModel, prompt: str) -> int:
    """The tokens that are left for passages."""
    return room_for_passages(question, prompt + prompts.REWORD, llm)


@dataclass(frozen=True)
class ModelJudge:
    """It reads the whole `question`, not its parts. With `may_reword`, a miss can bring other words to search."""

    question: str
    llm: LanguageModel
    models: Models
    on_text: OnText
    may_reword: bool
    prompt: str

    def grade(self, parts: Sequence[Question], passages: Sequence[Passage], threshold: float) -> Grade:
        """A reply that is neither an answer nor a refusal leaves the flag to the trained judge."""
        instructions = self.prompt + prompts.REWORD if self.may_reword else self.prompt
        draft = write_answer(self.question, passages, self.llm, self.on_text, instructions)
        draft["declined"] = draft["declined"] and not only_seems_to_decline(draft, self.models)
        cited = [] if draft["declined"] or draft["problem"] else cited_in(draft)
        grade = TrainedJudge(self.models, also=cited).grade(parts, passages, threshold)
        if cited or draft["declined"]:
            grade |= {"success": bool(cited), "by_model": True}
        return grade | {"draft": draft, "rewordings": rewordings_in(draft) if self.may_reword else []}
