"""Asks a model behind an OpenAI-compatible endpoint. Nothing else in a review uses the network."""

import base64
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

from trace_ui.errors import TraceError
from trace_ui.review.folder import answer_file, model_reviewer, save_answer
from trace_ui.review.questions import Question

KEY_VARIABLE = "TRACE_REVIEW_API_KEY"
"""Not the client's own variable, whose key would then go to any endpoint that is named."""
_FAILURES_IN_A_ROW = 5


class _Message(msgspec.Struct):
    content: Annotated[str, msgspec.Meta(min_length=1)]


class _Choice(msgspec.Struct):
    message: _Message


class _Reply(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    timeout_s: float = 120
    retries: int = 2

    def ask(self, questions: Sequence[Question], folder: Path, tell: Callable[[str], None]) -> bool:
        """Save each answer as it comes, and skip those that are saved. Return whether the model has given any."""
        try:
            import openai
        except ImportError as error:
            raise TraceError("--endpoint needs a client. Install it with: pip install 'trace-ui[review]'") from error

        files = {answer_file(folder, model_reviewer(self.model), question): question for question in questions}
        wanted = [file for file in files if not file.exists()]
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise TraceError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
        # Cards go where the user said: not on to another address, and not through a proxy to reach this machine.
        local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
        with openai.OpenAI(
            base_url=self.url,
            api_key=key or "none",
            timeout=self.timeout_s,
            max_retries=self.retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not local),
        ) as client:
            failures = 0
            for number, file in enumerate(wanted, start=1):
                try:
                    raw = client.chat.completions.with_raw_response.create(
                        model=self.model, messages=[{"role": "user", "content": _content(files[file])}]
                    )
                    reply = msgspec.json.decode(raw.content, type=_Reply).choices[0].message.content
                except (openai.OpenAIError, msgspec.DecodeError, UnicodeError) as error:
                    failures += 1
                    why = str(error) if isinstance(error, openai.OpenAIError) else f"The reply is malformed: {error}."
                    tell(f"Question {number} of {len(wanted)} got no answer. {_without(key, why)[:300]}")
                    if failures == _FAILURES_IN_A_ROW:
                        tell(f"Gave up after {failures} failures in a row. Run it again to ask the rest.")
                        break
                else:
                    failures = 0
                    save_answer(file, _without(key, reply))
                    tell(f"Question {number} of {len(wanted)} is answered.")
        return not files or any(file.exists() for file in files)


def _content(question: Question) -> list[Any]:
    parts: list[Any] = [{"type": "text", "text": f"{question.context}\n\n{question.text}"}]
    if question.png:
        url = f"data:image/png;base64,{base64.b64encode(question.png).decode()}"
        parts.insert(0, {"type": "image_url", "image_url": {"url": url}})
    return parts


def _without(key: str, text: str) -> str:
    """A key of a few letters is a placeholder for a local server, and would match ordinary words."""
    return text.replace(key, "[key]") if len(key) >= 12 else text
