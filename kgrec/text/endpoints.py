"""Chat and embeddings from any server that speaks OpenAI's protocol."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import msgspec
import numpy as np

from kgrec.model.errors import InvalidInput, Unavailable
from kgrec.text.embedder import Vectors, unit
from kgrec.text.memo import Memo

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")

_MAX_REPLY_TOKENS = 4096
_TEXTS_A_REQUEST = 64
_LONGEST_INPUT = 2000  # Characters, which keeps within the protocol's 8,192 tokens.
_HEADERS = {
    "accept",
    "authorization",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    "x-stainless-raw-response",
}
_REST = 5  # Seconds for which a server that took no connection, for all the retries, is left alone.


class Unreachable(Unavailable):
    """The server took no connection, so the next request is unlikely to fare better."""


@dataclass(frozen=True)
class Endpoint:
    """`timeout` is in seconds for each attempt. Retries back off, and wait as long as `Retry-After` says."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 120
    retries: int = 4
    concurrency: int = 4

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise InvalidInput("An endpoint's URL must start with http:// or https://.")
        if not (self.timeout > 0 and self.retries >= 0 and self.concurrency > 0):
            raise InvalidInput(
                "An endpoint needs a time-out and a concurrency above 0, and 0 or more retries."
            )

    @classmethod
    def from_environment(cls, prefix: str) -> Self | None:
        """From the variables `prefix`_URL, `prefix`_MODEL and so on; None without a URL."""
        given = {name: os.environ.get(f"{prefix}_{name.upper()}", "").strip() for name in cls.__annotations__}
        try:
            settings = {name: value for name, value in given.items() if value}
            return msgspec.convert(settings, cls, strict=False) if given["url"] else None
        except msgspec.ValidationError as error:
            raise InvalidInput(f"The {prefix}_* environment variables are not right: {error}.") from None

    @contextmanager
    def client(self) -> Iterator["OpenAI"]:
        """Whatever goes wrong while it is in use comes out as `Unavailable`, without the key."""
        import openai

        # Left to itself, the client would send the OPENAI_* variables' key and headers to any server.
        key = self.key or "none"
        http = openai.DefaultHttpxClient(event_hooks={"request": [_drop_other_headers]})
        try:
            with openai.OpenAI(
                base_url=self.url,
                api_key=key,
                default_headers={"Authorization": f"Bearer {key}"},
                http_client=http,
                timeout=self.timeout,
                max_retries=self.retries,
            ) as it:
                yield it
        except openai.APITimeoutError:
            raise Unavailable(f"{self.model} did not answer within {self.timeout:g} seconds.") from None
        except openai.APIConnectionError as error:
            refused = type(error.__cause__).__name__ == "ConnectError"  # As opposed to dropped halfway.
            kind = Unreachable if refused else Unavailable
            raise kind(f"The connection to the server of {self.model} failed.") from None
        except openai.APIStatusError as error:
            # A server that refuses a key may quote it, whole or in part.
            said = "check the key." if error.status_code == 401 else self.redacted(error.response.text)
            raise Unavailable(f"The server of {self.model} answered {error.status_code}: {said}") from None
        except (openai.OpenAIError, ValueError) as error:
            raise Unavailable(
                f"The reply of {self.model} was malformed: {self.redacted(str(error))}"
            ) from None

    def redacted(self, text: str) -> str:
        return (text.replace(self.key, "[key]") if self.key else text)[:300]


def _drop_other_headers(request: Any) -> None:
    for name in request.headers.keys() - _HEADERS:
        del request.headers[name]


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int = 0  # Gemini leaves a 0 out.


class _Embeddings(msgspec.Struct):
    data: list[_Embedding]


class RemoteEmbedder:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.identity = f"{endpoint.url} {endpoint.model}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows = []
        with self._endpoint.client() as client:
            for start in range(0, len(texts), _TEXTS_A_REQUEST):
                asked = [text[:_LONGEST_INPUT] or " " for text in texts[start : start + _TEXTS_A_REQUEST]]
                create = client.embeddings.with_raw_response.create
                reply = create(model=self._endpoint.model, input=asked, encoding_format="float")
                given = {
                    row.index: row.embedding
                    for row in msgspec.json.decode(reply.content, type=_Embeddings).data
                }
                if given.keys() != set(range(len(asked))):
                    raise ValueError(f"{len(given)} vectors came for {len(asked)} texts.")
                rows += [given[index] for index in range(len(asked))]
            return unit(np.array(rows))


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class Chat:
    """Threads may share one: at most `concurrency` requests are open at once. Good replies are kept on disk."""

    def __init__(self, endpoint: Endpoint, cache: Path) -> None:
        self.endpoint = endpoint
        self._memo = Memo(cache / "replies.sqlite")
        self._slots = threading.BoundedSemaphore(endpoint.concurrency)
        self._down = 0.0, ""  # Until when, and why.

    def ask(self, instructions: str, question: str, schema: dict[str, Any], kind: type[T]) -> T:
        """The answer, which the server is told to fit to the JSON schema and which must decode as `kind`."""
        request = {
            "model": self.endpoint.model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": question}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
            "max_completion_tokens": _MAX_REPLY_TOKENS,
        }
        asked = repr((self.endpoint.url, request))
        [known] = self._memo.get([asked])
        if known is not None:
            return msgspec.json.decode(known, type=kind)
        with self._slots:
            if time.monotonic() < self._down[0]:
                raise Unavailable(self._down[1])
            try:
                with self.endpoint.client() as client:
                    answer = msgspec.json.decode(self._content(client, request), type=kind)
            except Unreachable as error:
                self._down = time.monotonic() + _REST, str(error)
                raise
        self._memo.put([(asked, msgspec.json.encode(answer))])
        return answer

    def _content(self, client: "OpenAI", request: dict[str, Any]) -> str:
        reply = client.chat.completions.with_raw_response.create(**request)
        choices = msgspec.json.decode(reply.content, type=_Completion).choices
        if not choices:
            raise ValueError("it has no choices.")
        message, reason = choices[0].message, choices[0].finish_reason
        if message.refusal or reason == "content_filter":
            raise Unavailable(
                f"{self.endpoint.model} refused: {self.endpoint.redacted(message.refusal or 'filtered.')}"
            )
        if reason == "length":
            raise Unavailable(f"The reply of {self.endpoint.model} was cut off.")
        return message.content or ""
