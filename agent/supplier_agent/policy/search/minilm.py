"""Runs the local model."""

import os
from collections.abc import Sequence
from pathlib import Path

WEIGHTS, TOKENS = "onnx/model_quantized.onnx", "tokenizer.json"
_MAX_TOKENS = 512


class MiniLM:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENS))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options, ["CPUExecutionProvider"])
        self._last_run = onnxruntime.RunOptions()  # Or the session would keep the memory of the longest text.
        self._last_run.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Embeds one text at a time. In a batch, a quantised model's vector depends on its neighbours."""
        return [self._vector(text, is_last=number == len(texts)) for number, text in enumerate(texts, 1)]

    def _vector(self, text: str, is_last: bool) -> list[float]:
        """Returns the mean of the tokens' vectors, at length one."""
        tokens = self._tokenizer.encode(text)
        inputs = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        batch = {name: [values] for name, values in inputs.items()}
        [vectors], *_ = self._session.run(None, batch, self._last_run if is_last else None)
        mean = vectors.mean(axis=0, dtype=float)
        return list((mean / (mean @ mean) ** 0.5).tolist())
