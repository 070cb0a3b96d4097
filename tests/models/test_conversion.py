"""Converting tiny models that the tests make themselves, and the real ones' results."""

import numpy as np
import onnx
import pytest
import torch
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from pipeline.errors import ModelError
from pipeline.models import convert, preparation
from pipeline.models.fused_graph import LARGEST_WEIGHT
from pipeline.models.local import LocalEmbedder
from pipeline.models.originals import Original
from pipeline.models.preparation import PreparedModel
from pipeline.models.specs import GRAPH_FILE, ModelSpec

TEXTS = ["the battery lasts a day", "a lost badge must be reported"]


def tiny_model(folder, family):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *dict.fromkeys(" ".join(TEXTS).split())]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=64).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": len(words)}
    AutoModel.from_config(AutoConfig.for_model(family, **sizes)).save_pretrained(folder)
    return ModelSpec("embedder", str(folder))


def converted(spec, cache):
    spec.folder(cache).mkdir(parents=True)
    return convert.convert(spec, spec.folder(cache))["conversion"], LocalEmbedder(PreparedModel(spec, cache))


def agreement(embedder, spec):
    expected = SentenceTransformer(spec.name).encode(TEXTS, normalize_embeddings=True)
    return (embedder.embed_passages(TEXTS) * expected).sum(1).min()


@pytest.mark.parametrize(("family", "way"), [("bert", "fused"), ("distilbert", "traced")])
def test_a_converted_model_agrees_with_its_original_and_cannot_overflow(tmp_path, family, way):
    spec = tiny_model(tmp_path / "model", family)
    conversion, embedder = converted(spec, tmp_path / "cache")
    assert conversion == way
    assert agreement(embedder, spec) > 0.99
    graph = onnx.load(spec.folder(tmp_path / "cache") / GRAPH_FILE).graph
    multiplied = {node.input[1] for node in graph.node if node.op_type in ("DynamicQuantizeMatMul", "MatMulInteger")}
    peaks = [np.abs(onnx.numpy_helper.to_array(each)).max() for each in graph.initializer if each.name in multiplied]
    assert 0 < max(peaks) <= LARGEST_WEIGHT


def test_a_model_that_cannot_be_converted_faithfully_runs_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setitem(convert.TOLERANCE, "embedder", -1)
    spec = tiny_model(tmp_path / "model", "bert")
    conversion, embedder = converted(spec, tmp_path / "cache")
    assert conversion == "original"
    assert agreement(embedder, spec) > 0.9999


@pytest.mark.parametrize("step", ["to", "run"])
def test_a_gpu_that_fails_at_the_start_or_later_gives_way_to_the_cpu(tmp_path, monkeypatch, caplog, step):
    def fail(*_):
        raise RuntimeError("CUDA error: out of memory")

    spec = tiny_model(tmp_path / "model", "bert")
    _, embedder = converted(spec, tmp_path / "cache")
    monkeypatch.setattr(preparation, "has_cuda", lambda: True)
    monkeypatch.setattr(Original, "to", lambda self, device: self)
    monkeypatch.setattr(Original, step, fail)
    assert min(agreement(embedder, spec) for _ in range(2)) > 0.99
    assert caplog.text.count("now runs on the CPU, since the GPU failed: CUDA error: out of memory") == 1


def test_a_model_that_does_not_load_is_named_in_one_line(tmp_path):
    (tmp_path / "broken").mkdir()
    with pytest.raises(ModelError, match=r"^The model .*broken could not be downloaded or loaded[^\n]*$"):
        _ = PreparedModel(ModelSpec("embedder", str(tmp_path / "broken")), tmp_path / "cache").manifest
    assert not list(tmp_path.rglob("*.draft*"))


@pytest.mark.models
def test_the_real_embedder_joins_languages_and_loses_nothing_of_a_long_text(either_models):
    embedder = either_models.embedder
    texts = ["The library closes at eight.", "Rinse the filter monthly."]
    near, far = embedder.embed_passages(texts) @ embedder.embed_query("도서관은 8시에 문을 닫는다.")
    assert near > far + 0.3
    filler = "One more word. " * 60
    first, second = embedder.embed_passages([filler + each * 20 for each in texts])
    assert first @ second < 0.95


def assert_points_at_the_answer_or_at_none(judge):
    texts = [["Visitors sign in.", "Tell security of a lost badge within 24 hours."], ["Rinse the filter monthly."]]
    found, absent = judge.read("When must a lost badge be reported?", texts, ["", ""])
    assert found.direct[1] > 0.9
    assert found.log_odds > 0 > absent.log_odds


@pytest.mark.models
def test_the_real_sifter_points_at_the_answer_or_at_none(either_models):
    assert_points_at_the_answer_or_at_none(either_models.sifter)


@pytest.mark.models
def test_the_real_judge_points_at_the_answer_or_at_none(real_models):
    assert_points_at_the_answer_or_at_none(real_models.judge)
