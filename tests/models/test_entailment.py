import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification, PreTrainedTokenizerFast

from pipeline.models import check_texts, convert
from pipeline.models.entailment import Inference, LocalEntailment
from pipeline.models.preparation import PreparedModel
from pipeline.models.specs import ModelSpec

TEXT, CLAIM = check_texts.CHECKING[0][::-1]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A small DeBERTa as it was made, its tokenizer, and its converted copy."""
    folder, cache = tmp_path_factory.mktemp("model"), tmp_path_factory.mktemp("cache")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *dict.fromkeys(f"{TEXT} {CLAIM}".split())]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=96).save_pretrained(folder)
    sizes = {"hidden_size": 32, "pooler_hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    distances = {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"]}
    like_v3 = {"share_att_key": True, "position_biased_input": False, "norm_rel_ebd": "layer_norm"}
    config = DebertaV2Config(vocab_size=len(words), num_labels=3, initializer_range=0.2, **sizes | distances | like_v3)
    torch.manual_seed(0)
    original = DebertaV2ForSequenceClassification(config).eval()
    original.save_pretrained(folder)
    spec = ModelSpec("entailment", str(folder))
    spec.folder(cache).mkdir(parents=True)
    assert convert.convert(spec, spec.folder(cache))["conversion"] == "fused"
    return original, tokenizer, LocalEntailment(PreparedModel(spec, cache))


@pytest.mark.parametrize("text", ["badge", TEXT, f"{TEXT} {TEXT}"])
def test_the_converted_model_agrees_with_its_original_at_any_length(tiny, text):
    original, tokenizer, converted = tiny
    expected = original(torch.tensor([tokenizer.encode(text, CLAIM).ids])).logits.softmax(-1)[0].tolist()
    [found] = converted.judge([(text, CLAIM)])
    assert [found.entailed, found.contradicted] == pytest.approx(expected[::2], abs=0.02)


def test_a_text_is_cut_to_fit_but_a_claim_too_long_to_read_is_not_supported(tiny):
    long_claim, long_text = tiny[2].judge([(TEXT, "badge " * 200), ("badge " * 200, CLAIM)])
    assert long_claim == Inference(0, 0)
    assert long_text.entailed > 0


@pytest.mark.models
def test_the_real_model_tells_support_from_contradiction_across_languages(either_models):
    text = "The warranty lasts 24 months for the pump and 6 months for the battery."
    claims = "펌프의 보증 기간은 24개월입니다.", "배터리의 보증 기간은 24개월입니다."
    kept, changed = either_models.entailment.judge([(text, claim) for claim in claims])
    assert kept.entailed > 0.5
    assert changed.contradicted > 0.5
