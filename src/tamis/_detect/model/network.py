"""The model's parts, each loaded when it is first needed."""

import os
import threading
from typing import Any

import numpy as np
import sentencepiece

from tamis._detect.model.context import CLOSE, LONGEST_WINDOW, OPEN, Floats, topics
from tamis._detect.model.folder import ENCODER, TABLES, TOKENIZER, ModelError, ModelFolder
from tamis._detect.model.gate import Gate

_STRIDE = 48
_AT_ONCE = 400  # sentences; keeps the working arrays in the processor's cache


class Network:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder
        self._session: Any = None
        self._loading = threading.Lock()
        try:
            self._tokenizer = sentencepiece.SentencePieceProcessor(model_proto=(folder.path / TOKENIZER).read_bytes())
            with np.load(folder.path / TABLES) as tables:
                self._gate, self._topics = Gate(tables), tables["topics"]
        except (OSError, RuntimeError, ValueError, KeyError):
            raise ModelError(f"{TOKENIZER} or {TABLES} does not fit this release") from None

    def tokens(self, sentences: list[str]) -> list[list[int]]:
        encode = self._tokenizer.encode
        return [encode(sentence) or [0] for sentence in sentences]

    def gate(self, tokens: list[list[int]]) -> Floats:
        return np.concatenate([self._gate(tokens[at : at + _AT_ONCE]) for at in range(0, len(tokens), _AT_ONCE)])

    def topics(self, tokens: list[list[int]]) -> Floats:
        return np.concatenate(
            [topics(self._topics, tokens[at : at + _AT_ONCE]) for at in range(0, len(tokens), _AT_ONCE)]
        )

    def encode(self, tokens: list[int], context: Floats) -> Floats:
        """The outputs for one sentence. Sentences run singly, so that none's score depends on another in its batch."""
        session = self.session()
        starts = range(0, max(1, len(tokens) - LONGEST_WINDOW + _STRIDE), _STRIDE)
        windows = (tokens[max(0, min(at, len(tokens) - LONGEST_WINDOW)) :][:LONGEST_WINDOW] for at in starts)
        inputs = ({"ids": np.array([[OPEN, *window, CLOSE]], np.int64), "context": context[None]} for window in windows)
        outputs: Floats = np.concatenate([session.run(None, feed)[0] for feed in inputs]).max(0)
        return outputs

    def session(self) -> Any:
        with self._loading:
            if self._session is None:
                self._session = self._open()
        return self._session

    def _open(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.log_severity_level = 4
            return onnxruntime.InferenceSession(self._folder.path / ENCODER, options, ["CPUExecutionProvider"])
        except Exception as error:  # the runtime's errors share no narrower base
            raise ModelError(f"{ENCODER} would not load: {type(error).__name__}") from None
