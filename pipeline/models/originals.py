"""Models as their authors published them, in torch: the yardstick for a conversion, and what runs on a GPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer

from pipeline.models.protocols import Vectors
from pipeline.models.specs import ModelSpec

_BATCH = 32
_LONGEST_WINDOW = 512


class Original(torch.nn.Module):
    """Token ids in; out come a vector (embedder), a logit (scorer) or start and end logits a token (reader)."""

    def __init__(self, spec: ModelSpec, device: str = "cpu", cached_only: bool = False) -> None:
        super().__init__()
        self.kind = spec.kind
        self.prompts: dict[str, str] = {}
        self.model: Any
        if spec.kind == "embedder":
            from sentence_transformers import SentenceTransformer

            self.model = SentenceTransformer(spec.name, device=device, local_files_only=cached_only)
            self.prompts = {role: prompt for role, prompt in self.model.prompts.items() if prompt}
            tokenizer, window = self.model.tokenizer, self.model.max_seq_length
        else:
            from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, AutoTokenizer

            loader = AutoModelForQuestionAnswering if spec.kind == "reader" else AutoModelForSequenceClassification
            self.model = loader.from_pretrained(spec.name, local_files_only=cached_only)
            tokenizer = AutoTokenizer.from_pretrained(spec.name, local_files_only=cached_only)
            window = tokenizer.model_max_length
        self.window = int(min(window or _LONGEST_WINDOW, _LONGEST_WINDOW))
        self.tokenizer = Tokenizer.from_str(getattr(tokenizer, "backend_tokenizer", tokenizer).to_str())
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.uses_types = "token_type_ids" in getattr(tokenizer, "model_input_names", ())
        self._device = device
        self.to(device).float().eval()

    def forward(self, ids: torch.Tensor, types: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids) if mask is None else mask}
        if self.uses_types:
            inputs["token_type_ids"] = types
        if self.kind == "embedder":
            return self.model(inputs)["sentence_embedding"]
        output = self.model(**inputs)
        return torch.stack([output.start_logits, output.end_logits], -1) if self.kind == "reader" else output.logits

    @torch.inference_mode()
    def run(self, encodings: Sequence[Encoding]) -> list[Vectors]:
        outputs: list[Vectors] = []
        for first in range(0, len(encodings), _BATCH):
            batch = encodings[first : first + _BATCH]
            width = max(map(len, batch))
            columns = [
                torch.tensor([getattr(each, name) + [0] * (width - len(each)) for each in batch], device=self._device)
                for name in ("ids", "type_ids", "attention_mask")
            ]
            for each, output in zip(batch, np.asarray(self(*columns).cpu()), strict=True):
                outputs.append(output[: len(each)] if self.kind == "reader" else output)
        return outputs
