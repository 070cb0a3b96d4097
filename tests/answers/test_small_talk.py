import pytest

from pipeline.answers.small_talk import kind_of_small_talk

MESSAGES = {
    "greeting": ["hi!", "Hey there, how are you?", "Good morning 👋", "안녕하세요~"],
    "thanks": [
        "Thanks a ton",
        "thank you so much, that was really helpful",
        "Great, thanks for the quick answer!",
        "Thanks for explaining that",
        "고마워요 ㅎㅎ",
        "정말 고맙습니다. 큰 도움이 됐어요",
    ],
    "farewell": ["bye", "안녕히 계세요"],
    "help": ["What can you do?", "뭘 할 수 있어?"],
    "document list": [
        "Which documents do I have?",
        "Hi! What files are in my library?",
        "List the files I uploaded",
        "Do I have any documents?",
        "내 문서 목록 보여줘",
        "내가 올린 파일 뭐 있어?",
    ],
    None: [
        "Which documents do I need for a visa?",
        "Hello, what is the notice period?",
        "Who wrote Hello, Dolly?",
        "Thanksgiving",
        "Which files are deleted after 30 days?",
        "감사 보고서는 언제 내나요?",
        "비자에 어떤 문서가 필요한가요?",
    ],
}


@pytest.mark.parametrize(("kind", "message"), [(kind, each) for kind, many in MESSAGES.items() for each in many])
def test_only_a_whole_message_is_small_talk(kind, message):
    assert kind_of_small_talk(message) == kind


def test_the_reply_is_in_the_language_of_the_message(shelf):
    assert shelf.ask("안녕하세요")["response"].startswith("안녕하세요")
    assert shelf.ask("Hello")["route"] == "local"


def test_the_document_list_keeps_to_the_scope_and_marks_what_has_expired(shelf):
    assert "no documents yet" in shelf.ask("Which documents do I have?")["response"]
    shelf.add("old.txt", "Old rules.", valid_until="2001-01-01", collection="work")
    shelf.add("soup.txt", "Boil it.")
    assert shelf.ask("List my files")["response"] == "You have 2 documents:\n• old.txt (expired)\n• soup.txt"
    assert "soup" not in shelf.ask("List my files", scope={"collections": ["work"]})["response"]
