"""The whole sequence, on tiny made-up models and a made-up repository."""

import json
import subprocess
import threading
from collections import Counter
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from random import Random

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

from pipeline.models import heads, tasks
from pipeline.models.messages import TRAITS, WEIGHTS
from pipeline.models.specs import ModelSpec
from training import corpus, judge, network
from training.__main__ import rebuild
from training.download import download, from_clones, from_github
from training.examples import CHOICES, choices_for
from training.files import DATA, rows_of
from training.libraries import fingerprint, held_out, read_library, trained_on
from training.messages import message
from training.origins import LAYOUTS, document_from, origins_of
from training.public import Entry
from training.run import Run

FEES = {"bike": 12, "car": 45, "boat": 80, "van": 60, "bus": 95, "cart": 15}
RULES = "".join(f"## {what}\n\nThe gate is on the left. A {what} costs {fee} a day.\n\n" for what, fee in FEES.items())
QUIZ = Entry("Where is the gate?", "Yard", "The gate is on the left. It is blue.", "the left")


def label(sentence):
    return fingerprint("fees.md", sentence, Counter())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Holds a clone, the training data that points into it, and a base model."""
    root = tmp_path_factory.mktemp("training")
    clone, data = root / "clones" / "yard" / "rules", root / "data"
    write(clone / "all fees.md", RULES + "## Staff\n\nStaff park for nothing.\n")
    qas = [{"id": "1", "question": QUIZ.question, "answers": [{"text": QUIZ.answer}]}]
    qas += [{"id": "2", "question": "What colour is it?", "answers": [{"text": "blue"}]}]
    write(clone / "quiz.json", {"data": [{"title": "Yard", "paragraphs": [{"context": QUIZ.text, "qas": qas}]}]})
    git = ["git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=0"]
    for arguments in (["init", "-q", "-b", "trunk"], ["add", "."], ["commit", "-qm", "Add the rules"]):
        subprocess.run([*git, *arguments], check=True)
    origin = {"repo": "yard/rules", "commit": "trunk"}
    fees = origin | {"file": "fees.md", "path": "all fees.md", "layout": "markdown", "blocks": "0-11"}
    marks = {what: label(f"A {what} costs {fee} a day.") for what, fee in FEES.items()}
    rows = [("A", marks[what], f"is a {what} {fee} a day?", "") for what, fee in FEES.items()]
    rows += [("N", marks["car"], "what does a car cost a year", ""), ("P", marks["van"], "and a van", "bus fee")]
    rows += [("T", f"{marks['car']};{marks['bus']}", "fee for {1 a car} {0 and} {2 a bus}", "")]
    rows += [("A", label("This sentence is gone."), "what is gone", "")]
    for folder in ("questions/yard", "questions/dock", "held-out/quay"):
        write(data / folder / "origin.json", [fees])
        write(data / folder / "questions.tsv", "".join("\t".join(row) + "\n" for row in rows))
    write(data / "questions" / "held-out.txt", "dock\n")
    write(data / "public" / "quiz" / "origin.json", [origin | {"file": "quiz.json", "path": "quiz.json"}])
    write(data / "public" / "quiz" / "chosen.txt", QUIZ.label)
    write(data / "intents.tsv", "".join(f"{each}\t{each} {n}\n" for each in heads.INTENTS for n in range(5)))
    write(data / "parts.tsv", "{1 bike} {0 and} {2 boat} fees\n")
    write(data / "traits.tsv", "".join(f"{each}\t{each} {n}\n" for each in TRAITS for n in range(5)))
    patterns = [f"{each}\t{each} (of|for) [the {{fee}}]\n" for each in tasks.LABELS]
    write(data / "tasks.tsv", "".join([*patterns, "fee\tfee|price\n"]))
    _tiny_model(root / "base")
    return root


def _tiny_model(folder):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *dict.fromkeys(f"{RULES} {' '.join(heads.INTENTS)}".split())]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 128, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = AutoConfig.for_model("xlm-roberta", vocab_size=len(words), num_labels=1, **sizes)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)


@pytest.fixture
def run(root, tmp_path, monkeypatch):
    monkeypatch.setattr(judge, "_QUESTIONS_A_STEP", 2)
    monkeypatch.setattr(judge, "_QUESTIONS_AT_ONCE", 2)
    assert download(tmp_path / "work", partial(from_clones, root / "clones"), root / "data") == []
    specs = {kind: ModelSpec(kind, str(root / "base")) for kind in ("embedder", "sifter", "judge")}
    return Run(tmp_path / "work", most_steps=4, data=root / "data", models=specs)


def test_the_sequence_makes_weights_that_the_package_loads_and_does_nothing_twice(run, capsys):
    rebuild(run)
    assert "21 of 23 questions have their sentences" in capsys.readouterr().out
    for kind in run.models:
        base, trained = run.base(kind), run.trained(kind)
        encoding, _ = heads.encode_sentences(base.tokenizer, "bike", "", ["A bike costs 12 a day."])
        assert 0 < np.abs(trained.run([encoding])[0] - base.run([encoding])[0]).max() < 1
    assert np.load(run.work / "weights" / WEIGHTS.name).shape == np.load(WEIGHTS).shape
    assert [each.library.name for each in corpus.training_part(run)] == ["yard", "quiz"]
    made = {path: path.stat().st_mtime_ns for path in run.work.rglob("*.*")}
    rebuild(run)
    assert {path: path.stat().st_mtime_ns for path in run.work.rglob("*.*")} == made


def test_a_judge_learns_its_questions(run, monkeypatch):
    monkeypatch.setitem(judge.RECIPES, "judge", replace(judge.RECIPES["judge"], epochs=12, rate=5e-3))
    corpus.prepare(run := replace(run, most_steps=None))
    judge.train_judge(run, "judge")
    model = run.trained("judge")
    encoding, sentences = heads.encode_sentences(
        model.tokenizer, "is a car 45 a day?", "fees", ["car", "The gate is on the left.", "A car costs 45 a day."]
    )
    (output,) = model.run([encoding])
    assert [output[each, heads.NEEDED].mean() > 0 for each in sentences] == [False, False, True]


def test_training_that_was_cut_off_carries_on_to_the_same_weights(run, monkeypatch):
    corpus.prepare(run)
    judge.train_judge(run, "judge")
    unbroken = dict(np.load(run.weights("judge")))
    run.weights("judge").unlink()
    descend, calls = network._descend, []

    def cut_off_once(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return descend(*arguments)

    monkeypatch.setattr(network, "_STEPS_BETWEEN_CHECKPOINTS", 2)
    monkeypatch.setattr(network, "_descend", cut_off_once)
    with pytest.raises(KeyboardInterrupt):
        judge.train_judge(run, "judge")
    judge.train_judge(run, "judge")
    assert len(calls) == 4 + 2
    np.testing.assert_equal(dict(np.load(run.weights("judge"))), unbroken)


def test_only_the_choice_that_answers_holds_the_answer_to_the_question_as_asked(run):
    corpus.prepare(run)
    yard, _ = everything = corpus.training_part(run)
    for seed in range(300):
        choices = choices_for(yard, 1, everything[1:], Random(seed))
        assert len(choices) == CHOICES
        for pair in choices:
            holds = "A car costs 45 a day." in pair.text.sentences and "45" in pair.question.split(" → ")[-1]
            assert pair.answers == holds
            assert [pair.text.sentences[each] for each in pair.needed] == ["A car costs 45 a day."] * holds


def test_labels_find_their_sentences_whatever_the_size_of_a_passage(run):
    for tokens in (1, 100):
        library = read_library(run.data / "questions" / "yard", run.work, lambda texts, n=tokens: [n] * len(texts))
        ((passage, (number,)),) = library.questions[-1].answers.items()
        assert library.texts[passage].sentences[number] == "A bus costs 95 a day."
        assert (library.questions[-1].previous, library.questions[-1].text) == ("fee for a car", "fee for a bus")
        assert library.lost == 1
        assert "Staff" not in "".join(map(str, library.texts))


def test_a_download_names_what_the_server_lacks_and_gets_it_next_time(root, tmp_path):
    served, clone = tmp_path / "site" / "yard" / "rules" / "trunk", root / "clones" / "yard" / "rules"
    write(served / "all fees.md", (clone / "all fees.md").read_text())
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        fetch = partial(from_github, host=f"http://127.0.0.1:{site.server_port}")
        missing = download(tmp_path / "work", fetch, root / "data")
        write(served / "quiz.json", "{}")
        (served / "all fees.md").unlink()
        again = download(tmp_path / "work", fetch, root / "data")
        site.shutdown()
    assert (missing, again) == (["quiz: yard/rules/quiz.json (404 File not found)"], [])
    assert (tmp_path / "work" / "quay" / "documents" / "fees.md").read_text() == RULES.strip() + "\n"


@pytest.mark.parametrize(
    ("layout", "part", "source", "document"),
    [
        ("wikipedia text", "", "Fees\nA van (; ) pays.", "# Yard|## Fees|A van pays."),
        ("wikipedia dump", "b", '<doc url="a">\nA\nNo.\n</doc><doc url="b">\nB\nYes.\n</doc>', "# B|Yes."),
        (
            "statute",
            "2",
            "---\n---\n# 법\n## 제1조 (목적)\n가\n## 제2조 (요금)\n**①** 나 <개정 2020>",
            "# 법|## 제2조(요금)|① 나",
        ),
        (
            "run-on statute",
            "",
            "제1장 총칙제1조(요금)① 낸다.1. 차1의2. 배",
            "# Yard|## 제1조(요금)|① 낸다.|1. 차|1의2. 배",
        ),
        ("translation", "b", "ko:\n a: {txt: No.}\n b: {title: T, pagetitle: B, txt: <i>Yes.</i>}", "# B|Yes."),
        ("page lines", "b", '{"document_id": "a", "text": "No."}\n{"document_id": "b", "text": "Yes."}', "Yes."),
        (
            "gov.uk",
            "",
            '{"title": "T", "details": {"body": "<h2>H</h2><ul><li>I<sup>1</sup></li></ul>"}}',
            "# T|## H|- I",
        ),
        (
            "jats",
            "",
            "<a><article-title>T</article-title><body><p>Yes [1].</p><fig><p>No</p></fig></body></a>",
            "# T|Yes.",
        ),
        ("cnxml", "", "<a xmlns='x'><title>T</title><content><para>Yes.</para></content></a>", "# T|Yes."),
        ("aws guide", "", '# T<a name="t"></a>\n\nYes\\.', "# T|Yes."),
    ],
)
def test_a_source_becomes_markdown(layout, part, source, document):
    made = document_from(source.encode(), {"file": "x.md", "path": "Yard.txt", "layout": layout, "part": part})
    assert made.decode().strip().split("\n\n") == document.split("|")


def test_a_word_takes_the_role_of_its_part():
    marked = message("fee for {1 a car}{0 ,} {0 and} {2 a bus}?", "search")
    assert list(zip(marked.words, marked.roles, strict=True))[1:] == [
        *[("for", 0), ("a", 1), ("car,", 1), ("and", 3), ("a", 2), ("bus?", 2)]
    ]


def test_the_real_data_is_well_formed_and_its_origins_are_pinned():
    folders = [path.parent for path in DATA.rglob("origin.json")]
    assert len({each.name for each in folders}) == len(folders)  # they share one folder of downloads
    assert set(folders) >= {*held_out(), *trained_on()}
    for folder in folders:
        for origin in origins_of(folder):
            assert origin.get("layout", "markdown") in LAYOUTS
            assert len(origin["commit"]) == 40 if "repo" in origin else (folder / "documents" / origin["file"]).exists()
    assert {(row[0], len(row)) for each in trained_on() for row in rows_of(each / "questions.tsv")} == {
        (kind, 4) for kind in "APNT"
    }
