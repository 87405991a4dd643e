"""Sentence vectors, from an ONNX model on this machine."""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kgrec.model.errors import Unavailable

Vectors = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 256
_ROWS_A_PRODUCT = 96
_TOKENS_A_RUN = 512  # Small enough for the activations to stay in the processor's cache.


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """Equal for two embedders only if their vectors can be compared."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each of one or more texts, whatever other texts come with it."""


def unit(vectors: NDArray[Any]) -> Vectors:
    """The vectors at length 1, in multiples of 2⁻¹¹.

    On that grid float32 holds every partial sum of a dot product exactly, so a cosine doesn't depend on how a
    matrix product was batched, and float16 stores a vector without loss.
    """
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(np.round(vectors / np.maximum(lengths, 1e-9) * 2**11) / 2**11, np.float32)


def cosines(groups: Iterable[Vectors], others: Vectors) -> Iterator[Vectors]:
    """Each group's cosines with the others. Groups are multiplied together, which reads `others` far less."""
    waiting: list[Vectors] = []
    for group in chain(groups, [None]):
        if waiting and (group is None or sum(map(len, waiting)) >= _ROWS_A_PRODUCT):
            ends = list(accumulate(map(len, waiting)))
            yield from np.split(np.concatenate(waiting) @ others.T, ends[:-1])
            waiting = []
        if group is not None:
            waiting.append(group)


class _Model(NamedTuple):
    session: Any
    tokenizer: Any
    digest: str


class OnnxEmbedder:
    """A mean-pooled sentence model, from a folder or by its name on the Hugging Face Hub. Loaded on first use.

    `threads` of 0 means one for each core.
    """

    def __init__(self, model: str | None = None, threads: int = 0) -> None:
        self.name = model or os.environ.get("KGREC_SENTENCE_MODEL") or DEFAULT_MODEL
        self.threads = threads
        self._loaded: _Model | None = None
        self._loading = threading.Lock()

    @property
    def identity(self) -> str:
        return self._model().digest

    def embed(self, texts: Sequence[str]) -> Vectors:
        return unit(self._pooled(texts, lambda _, states: states.mean(axis=0)))

    def embed_in_context(self, passages: Sequence[tuple[str, str, str]]) -> Vectors:
        """For each (before, phrase, after), two unit vectors: the phrase as it is read there, and the whole."""
        tokenizer = self._model().tokenizer

        def pool(row: int, states: Vectors) -> Vectors:
            before, phrase, _ = passages[row]
            start, end = (len(tokenizer.encode(text).ids) - 1 for text in (before, before + phrase))
            return np.stack([states[start : max(end, start + 1)].mean(axis=0), states.mean(axis=0)])

        return unit(self._pooled(["".join(passage) for passage in passages], pool))

    def _pooled(self, texts: Sequence[str], pool: Callable[[int, Vectors], Vectors]) -> Vectors:
        session, tokenizer, _ = self._model()
        inputs = [given.name for given in session.get_inputs()]
        tokens = [tokenizer.encode(text).ids for text in texts]
        # Texts run with others of their own length, so nothing is padded and no text affects another.
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        pooled: dict[int, Vectors] = {}
        for length, rows in by_length.items():
            step = max(1, _TOKENS_A_RUN // length)
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                ids = np.array([tokens[row] for row in batch], np.int64)
                feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
                states = session.run(None, {name: feed[name] for name in inputs})[0]
                pooled.update(zip(batch, map(pool, batch, states), strict=True))
        return np.stack([pooled[row] for row in range(len(texts))])

    def _model(self) -> _Model:
        with self._loading:
            if self._loaded is None:
                try:
                    self._loaded = self._load()
                except Exception as error:  # The hub, the tokenizer and the runtime share no error class.
                    cause = str(error).partition("\n")[0]
                    raise Unavailable(f"The sentence model {self.name!r} can't be had: {cause}") from error
            return self._loaded

    def _load(self) -> _Model:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read once, as the runtime is imported.
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        weights, vocabulary = self._files()
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        with weights.open("rb") as file:
            return _Model(session, tokenizer.compile(), hashlib.file_digest(file, "sha256").hexdigest())

    def _files(self) -> tuple[Path, Path]:
        folder = Path(self.name).expanduser()
        if folder.is_dir():
            weights = folder / "onnx" / "model.onnx" if (folder / "onnx").is_dir() else folder / "model.onnx"
            return weights, folder / "tokenizer.json"
        return self._download("onnx/model.onnx"), self._download("tokenizer.json")

    def _download(self, file: str) -> Path:
        """The hub is asked only for a file that this machine doesn't have yet."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        known = try_to_load_from_cache(self.name, file)
        return Path(known if isinstance(known, str) else hf_hub_download(self.name, file))
