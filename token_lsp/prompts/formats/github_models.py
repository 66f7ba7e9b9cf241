"""GitHub Models' prompt files, which are YAML throughout."""

import re
from collections.abc import Sequence
from typing import Any

from token_lsp.diagnostics import Diagnostic
from token_lsp.prompts import front_matter
from token_lsp.prompts.format import Format
from token_lsp.prompts.includes import expansion_too_large
from token_lsp.prompts.line_map import align
from token_lsp.prompts.prompt import Passage, Prompt, Source
from token_lsp.text import MAX_DOCUMENT_BYTES, without_surrogates

_VARIABLE = re.compile(r"\{\{([\w .-]{1,80})\}\}")


def _first_test(source: Source) -> dict[str, str]:
    yaml = source.header.yaml
    entries = {key: source.header.entry("testData", 0, key) for key in yaml.keys("testData", 0)} if yaml else {}
    return {key: entry.written for key, entry in entries.items() if entry and isinstance(entry.written, str)}


def _passage(source: Source, lines: Sequence[str], index: int, role: Any, text: str) -> Passage:
    message, content = (
        source.header.entry("messages", index),
        source.header.entry("messages", index, "content"),
    )
    role_line = message.line if message else 0
    first, last = (content.value_start[0], content.value_end[0]) if content else (role_line, role_line)
    if content and lines[first][content.value_start[1] :].startswith(("|", ">")):
        first += 1
    mapped = align(text, "\n".join(lines[first : last + 1]), first)
    return Passage(source.layouts.of(("message", index), without_surrogates(text)), mapped, str(role), role_line)


def _read(source: Source) -> Prompt:
    header, messages = source.header, source.header.value("messages")
    if not isinstance(messages, list):
        line, cause = (header.yaml and header.yaml.error) or (0, "it has no list of `messages`")
        problem = Diagnostic("bad-setting", "warning", line, f"The whole file is counted: {cause}.")
        return Prompt([source.whole_passage()], problems=[problem])
    texts = {
        index: str(message["content"])
        for index, message in enumerate(messages)
        if isinstance(message, dict) and message.get("content") is not None
    }
    values, names = _first_test(source), [name for text in texts.values() for name in _VARIABLE.findall(text)]
    unfilled = [name.strip() for name in dict.fromkeys(names) if name not in values]
    if not unfilled:
        if sum(len(values[name]) for name in names) + sum(map(len, texts.values())) > MAX_DOCUMENT_BYTES:
            raise expansion_too_large()
        texts = {index: _VARIABLE.sub(lambda found: values[found[1]], text) for index, text in texts.items()}
    lines = source.text.split("\n")
    passages = [_passage(source, lines, i, messages[i].get("role", "user"), text) for i, text in texts.items()]
    listed = header.entry("messages")
    return Prompt(
        passages,
        unresolved=unfilled,
        template="as-written" if unfilled else "rendered" if names else None,
        messages_end=listed.value_end[0] + (listed.value_end[1] > 0) if listed else None,
    )


GITHUB_MODELS = Format(
    "github-models",
    r"[^/]*[._]prompt\.ya?ml",
    _read,
    header=front_matter.whole_file,
    reply_keys=["modelParameters.maxTokens", "modelParameters.maxCompletionTokens"],
)
