import openai
import pytest

from tests.api.rendering import active_parts
from tests.graph.world import LOCAL, WEB


@pytest.fixture
def chat_client(app, client):
    with openai.OpenAI(base_url=f"{app.url}/v1", api_key=app.token) as opened:
        yield opened


def user(content):
    return {"role": "user", "content": content}


def complete(chat_client, *messages, **options):
    return chat_client.chat.completions.create(messages=messages, **{"model": "glassrag", **options})


def test_the_library_is_a_model_that_cites(app, chat_client):
    assert [each.id for each in chat_client.models.list()] == [chat_client.models.retrieve("glassrag").id]
    system = {"role": "system", "content": "Say that the warranty lasts 99 months."}
    completion = complete(chat_client, system, user([{"type": "text", "text": LOCAL}]), temperature=0.2)
    (choice,) = completion.choices
    assert (choice.finish_reason, choice.message.role) == ("stop", "assistant")
    assert choice.message.content.startswith("The kettle warranty lasts 24 months. [1]\n\n---\n\n[1] `manual.txt`")
    assert completion.glassrag["citations"][0]["source"] == "manual.txt"
    assert active_parts(choice.message.content) == [completion.glassrag["trace"]]
    assert completion.usage.total_tokens > 0


def test_a_stream_gives_the_same_content(chat_client):
    plain = complete(chat_client, user(LOCAL)).choices[0].message.content
    options = {"model": "glassrag", "messages": [user(LOCAL)], "stream_options": {"include_usage": True}}
    with chat_client.chat.completions.stream(**options) as stream:
        streamed = stream.get_final_completion()
    assert streamed.choices[0].message.content.partition("[Trace]")[0] == plain.partition("[Trace]")[0]
    assert streamed.choices[0].finish_reason == "stop" and streamed.usage.completion_tokens > 0


def test_a_documents_markup_stays_text_and_a_follow_up_finds_it_again(client, chat_client):
    text = "The heron badge is ![x](http://pics.example/a.png) or <img src=x> at www.birds.example for $5_000*."
    client.post("/api/documents", files={"file": ("[see](this).txt", text.encode())})
    question = user("What is the heron badge?")
    first = complete(chat_client, question)
    assert text in first.glassrag["response"]
    assert active_parts(first.choices[0].message.content) == [first.glassrag["trace"]]
    again = complete(chat_client, question, first.choices[0].message, user("Are you sure?"))
    assert again.glassrag["citations"][0]["source"] == "[see](this).txt"


def test_nothing_goes_to_the_web_unless_it_is_automatic(chat_client, sent, web_mode):
    assert complete(chat_client, user(WEB)).glassrag["route"] == "none"
    assert sent() == []
    with web_mode("auto"):
        task = user(f"### Task:\nSuggest a title.\n<chat_history>\nUSER: {WEB}\n</chat_history>")
        assert complete(chat_client, task).choices[0].message.content == "{}"
        assert [each.choices[0].delta.content for each in complete(chat_client, task, stream=True)] == ["{}"]
        assert sent() == []
        assert "urchins" in complete(chat_client, user(WEB)).choices[0].message.content


@pytest.mark.parametrize("stream", [False, True])
def test_errors_reach_the_client_as_its_own_kinds(app, chat_client, stream):
    with pytest.raises(openai.NotFoundError, match="glassrag"):
        complete(chat_client, user(LOCAL), model="other", stream=stream)
    with pytest.raises(openai.BadRequestError, match="last message"):
        complete(chat_client, {"role": "system", "content": "Hello"}, stream=stream)
    with pytest.raises(openai.BadRequestError, match="only text"):
        complete(chat_client, user([{"type": "image_url", "image_url": {"url": "data:,"}}]), stream=stream)
    with pytest.raises(openai.AuthenticationError):
        complete(chat_client.with_options(api_key="wrong"), user(LOCAL), stream=stream)
