"""Has the language model say the last answer again: shorter, in another language, or as a mail."""

from pipeline.answers import packing, prompts
from pipeline.answers.drafts import LONGEST_ANSWER
from pipeline.answers.review import CUT_OFF, Review, review_draft
from pipeline.llm.client import Draft, LanguageModel, OnText, prompt_cost
from pipeline.models.local import Models
from pipeline.notes import Worded, language_of, note, say
from pipeline.records import Answer, Passage


def rewritten(wish: str, last: Answer, llm: LanguageModel, on_text: OnText, prompt: str) -> Draft:
    """The model sees what the answer quoted, under the answer's own numbers, and no more of the documents."""
    quoted: list[Passage] = [{**each["passage"], "text": each["quote"]} for each in last["citations"]]
    answer = prompts.show_chat([{"role": "assistant", "content": last["response"]}])
    for given in (packing.shown(quoted) + answer, packing.shown(quoted)):
        messages = prompts.messages(prompts.filled(prompt, wish), f"{given}\nRequest: {prompts.as_data(wish)}")
        if prompt_cost(messages) <= llm.prompt_limit:
            call = llm.complete("write the answer", messages, LONGEST_ANSWER, on_text, quoting=quoted)
            passages = [each["passage"] for each in last["citations"]]
            return Draft(text=call["reply"], declined=False, problem=call["problem"], passages=passages, call=call)
    return Draft(text="", declined=False, problem=Worded(llm.too_small()), passages=[], call=None)


def review_rewritten(wish: str, last: Answer, draft: Draft, models: Models) -> tuple[Answer, Review]:
    """The answer stays as it was if the draft fails. No source supports a greeting, so a mail's is added afterwards."""
    first, _, rest = draft["text"].strip().partition("\n")
    is_mail = first.strip(" *:") == prompts.MAIL
    body = rest if is_mail else draft["text"]
    language = language_of(body or wish)  # which may be another than the request's
    verdict = review_draft(body or wish, draft | {"text": body}, models, summarising=True)
    if (written := verdict["answer"]) is None:
        kept = note("The answer could not be rewritten, so it stands as it was. {why}", why=verdict["reason"])
        return last | {"response": f"{last['response']}\n\n{say(kept, language_of(wish))}"}, verdict
    paragraphs = [written["response"]]
    if draft["call"] and draft["call"]["cut_short"]:
        paragraphs.append(say(CUT_OFF, language))
    if is_mail:
        paragraphs = [say(note("Hello,"), language), *paragraphs, say(note("Kind regards"), language)]
    return written | {"response": "\n\n".join(paragraphs)}, verdict
