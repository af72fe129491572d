"""Runs the local model on one text."""

import os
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
        options.enable_cpu_mem_arena = False  # It would keep the memory of the longest text.
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options, ["CPUExecutionProvider"])

    def embed(self, text: str) -> list[float]:
        """Returns the mean of the tokens' vectors, at length one."""
        tokens = self._tokenizer.encode(text)
        inputs = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        [vectors], *_ = self._session.run(None, {name: [values] for name, values in inputs.items()})
        mean = vectors.mean(axis=0, dtype=float)
        return list((mean / (mean @ mean) ** 0.5).tolist())
