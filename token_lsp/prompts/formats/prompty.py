"""Prompty, versions 1 and 2."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from token_lsp.files import Unreadable
from token_lsp.prompts import front_matter
from token_lsp.prompts.chat import Chat, lines_before
from token_lsp.prompts.format import Format
from token_lsp.prompts.formats import jinja
from token_lsp.prompts.front_matter import FrontMatter
from token_lsp.prompts.prompt import Prompt, Source
from token_lsp.prompts.templates import expand

_header = partial(front_matter.fenced, opening=front_matter.DASHES_OR_PLUSES)

_ROLE = re.compile(
    r"#?\s*(?P<role>system|user|assistant|developer|function)(?P<attributes>\[\w+\s*=[^\]]*\])?\s*:",
    re.IGNORECASE,
)
_NAME = re.compile(r"""\bname\s*=\s*"?([^",\]]+)""")
_OTHER_LINE_ENDS = re.compile("\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]")
_FROM_ELSEWHERE = re.compile(r"\$\{(?:env|file):")
_TAGS = replace(jinja.TAGS, content=lambda source, path, text: text[_header(text).body_offset :].lstrip())


def _is_version_1(header: FrontMatter) -> bool:
    keys = ("sample", "base", "model.api", "model.configuration", "model.parameters")
    return any(header.value(*key.split(".")) is not None for key in keys)


def _beside(source: Source, name: object) -> str:
    """The text of a file that the front matter names, or nothing."""
    if source.path and isinstance(name, str) and (path := source.files.locate(source.path.parent, name)):
        with suppress(Unreadable):
            return source.files.read(path)
    return ""


def _values(source: Source) -> dict[Any, Any]:
    inputs, sample = source.header.value("inputs"), source.header.value("sample")
    if isinstance(inputs, list):
        inputs = {item["name"]: item for item in inputs if isinstance(item, dict) and isinstance(item.get("name"), str)}
    values = {}
    for name, spec in inputs.items() if isinstance(inputs, dict) else ():
        if not isinstance(spec, dict):
            values[name] = spec
        elif spec.get("kind") not in ("thread", "image", "file", "audio"):
            values[name] = spec.get("default", spec.get("example"))
    if isinstance(sample, str):
        with suppress(ValueError, RecursionError):
            sample = json.loads(_beside(source, sample.removeprefix("${file:").removesuffix("}")))
    values |= sample if isinstance(sample, dict) else {}
    return {
        name: value
        for name, value in values.items()
        if value is not None and not (isinstance(value, str) and _FROM_ELSEWHERE.match(value))
    }


def _read(source: Source) -> Prompt:
    header, is_old = source.header, _is_version_1(source.header)
    body = source.body.lstrip() if header.yaml else source.body
    template = source.passage(body, header.body_line + lines_before(source.body, body), "template")
    kinds = (header.value("template", *key) for key in ((), ("format",), ("format", "kind"), ("type",)))
    is_mustache = "mustache" in kinds
    expansion = expand(
        source,
        template,
        "mustache" if is_mustache else "jinja",
        _values(source),
        None if is_mustache else _TAGS,
    )
    chat = Chat(source, expansion.lines)

    def add(role: re.Match[str] | None, start: int, end: int) -> None:
        text = "\n".join(lines[start:end])
        content = text.strip() if is_old else _OTHER_LINE_ENDS.sub("\n", text).strip("\n")
        if content or (start < end and not is_old):
            name = role and _NAME.search(role["attributes"] or "")
            speaker = (role["role"].lower(), start - 1) if role else ("system", start)
            chat.add(*speaker, content, start + lines_before(text, content), name[1] if name else None)

    lines = expansion.text.removesuffix("\n").split("\n") if expansion.text else []
    role, start = None, 0
    for number, line in enumerate(lines):
        found = _ROLE.fullmatch(line.strip()) if len(line) < 2000 else None
        if found and (is_old or found["role"].lower() != "function"):
            add(role, start, number)
            role, start = found, number + 1
    add(role, start, len(lines))
    return replace(expansion.prompt, passages=chat.messages)


PROMPTY = Format(
    "prompty",
    r"[^/]*\.prompty",
    _read,
    header=_header,
    model_keys=["model.id", *(f"model.configuration.{key}" for key in ("azure_deployment", "name", "model"))],
    reply_keys=[
        "model.options.maxOutputTokens",
        "model.parameters.max_tokens",
        "model.parameters.max_completion_tokens",
    ],
    inherits=lambda source: _header(_beside(source, source.header.value("base"))),
)
