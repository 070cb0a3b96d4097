"""Models as their authors published them, in torch: the yardstick for a conversion, and what runs on a GPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from transformers.utils.logging import disable_progress_bar

from pipeline.models import deltas, heads
from pipeline.models.protocols import Vectors
from pipeline.models.specs import ModelSpec

_BATCH = 32
_LONGEST_WINDOW = 512
_BY_TOKEN = ("sifter", "judge")


class Original(torch.nn.Module):
    """Token ids in; out come a vector (embedder), a logit (scorer), or a row of logits a token (sifter, judge)."""

    def __init__(self, spec: ModelSpec, device: str = "cpu", cached_only: bool = False) -> None:
        super().__init__()
        disable_progress_bar()
        self.kind = spec.kind
        self.prompts: dict[str, str] = {}
        self.model: Any
        source: dict[str, Any] = {"revision": spec.revision, "local_files_only": cached_only}
        if spec.kind == "embedder":
            from sentence_transformers import SentenceTransformer

            self.model = SentenceTransformer(spec.name, device="cpu", **source)
            self.prompts = {role: prompt for role, prompt in self.model.prompts.items() if prompt}
            tokenizer, window = self.model.tokenizer, self.model.max_seq_length
        else:
            from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

            loader = AutoModel if spec.kind == "judge" else AutoModelForSequenceClassification
            self.model = loader.from_pretrained(spec.name, **source)
            tokenizer = AutoTokenizer.from_pretrained(spec.name, **source)
            window = tokenizer.model_max_length
        if spec.kind in _BY_TOKEN:
            add_heads(self.model)
        self.float()
        if spec.delta:
            deltas.apply(spec.delta, self.transformer)
        self.window = int(min(window or _LONGEST_WINDOW, _LONGEST_WINDOW))
        self.tokenizer = Tokenizer.from_str(getattr(tokenizer, "backend_tokenizer", tokenizer).to_str())
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.uses_types = "token_type_ids" in getattr(tokenizer, "model_input_names", ())
        self._device = device
        self.to(device).eval()

    @property
    def transformer(self) -> Any:
        """The part whose weights a delta names."""
        return self.model[0].auto_model if self.kind == "embedder" else self.model

    def forward(self, ids: torch.Tensor, types: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids) if mask is None else mask}
        if self.uses_types:
            inputs["token_type_ids"] = types
        if self.kind == "embedder":
            return self.model(inputs)["sentence_embedding"]
        if self.kind in _BY_TOKEN:
            return judge_outputs(self.model, self.model.base_model(**inputs).last_hidden_state)
        return self.model(**inputs).logits

    @torch.inference_mode()
    def run(self, encodings: Sequence[Encoding]) -> list[Vectors]:
        outputs: list[Vectors] = []
        for first in range(0, len(encodings), _BATCH):
            batch = encodings[first : first + _BATCH]
            for each, output in zip(batch, np.asarray(self(*padded(batch, self._device)).cpu()), strict=True):
                outputs.append(output[: len(each)] if self.kind in _BY_TOKEN else output)
        return outputs


def padded(encodings: Sequence[Encoding], device: str) -> list[torch.Tensor]:
    """What `Original` is called with."""
    width = max(map(len, encodings))
    return [
        torch.tensor([getattr(each, name) + [0] * (width - len(each)) for each in encodings], device=device)
        for name in ("ids", "type_ids", "attention_mask")
    ]


def add_heads(model: Any) -> None:
    """They start from zero. The sifter's base is a cross-encoder, whose own head says whether the text answers."""
    model.heads = torch.nn.Linear(model.config.hidden_size, heads.WIDTH - 1 if _is_sifter(model) else heads.JUDGE_WIDTH)
    for weights in model.heads.parameters():
        torch.nn.init.zeros_(weights)


def judge_outputs(model: Any, states: torch.Tensor) -> torch.Tensor:
    """The columns that `heads` names, for each token of each text."""
    if not _is_sifter(model):
        return model.heads(states)
    return torch.cat([model.classifier(states)[:, None].expand(-1, states.shape[1], 1), model.heads(states)], dim=-1)


def _is_sifter(model: Any) -> bool:
    return hasattr(model, "classifier")
