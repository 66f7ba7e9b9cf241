"""Humanloop's `.prompt` files, whose messages are tags."""

import re
import textwrap

from token_lsp.prompts.chat import Chat, lines_before
from token_lsp.prompts.format import Format, variables_in
from token_lsp.prompts.formats.plain import PLACEHOLDER
from token_lsp.prompts.prompt import Prompt, Source

_ROLE = "system|user|assistant|tool"
_OPENING = re.compile(rf"^<({_ROLE})(?: [^<>\n]{{0,300}})?>", re.MULTILINE)
_FIRST_MESSAGE = re.compile(rf"^---[ \t]*\n\s{{0,99}}<(?:{_ROLE})[ >]", re.MULTILINE)


def _read(source: Source) -> Prompt:
    body = source.passage(source.body, source.header.body_line, "template")
    chat = Chat(source, body.lines)
    before, *rest = _OPENING.split(source.body)
    line = before.count("\n")
    for role, text in zip(rest[::2], rest[1::2], strict=True):
        inner = textwrap.dedent(text.rpartition(f"</{role}>")[0] or text)
        chat.add(role, line, inner.strip(), line + lines_before(inner, inner.strip()))
        line += text.count("\n")
    unfilled = variables_in(body, PLACEHOLDER)
    return Prompt(chat.messages or [body], unresolved=unfilled, template="as-written" if unfilled else None)


HUMANLOOP = Format(
    "humanloop",
    r"[^/]*\.prompt",
    _read,
    reply_keys=["max_tokens"],
    claims=lambda text: bool(_FIRST_MESSAGE.search(text)) and not re.search(r"\{\{~? *role ", text),
)
