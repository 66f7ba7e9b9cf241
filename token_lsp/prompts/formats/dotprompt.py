"""Dotprompt."""

import re
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from token_lsp.diagnostics import Diagnostic
from token_lsp.prompts import front_matter
from token_lsp.prompts.chat import Chat, lines_before
from token_lsp.prompts.format import Format
from token_lsp.prompts.formats import jinja
from token_lsp.prompts.includes import IncludeRule
from token_lsp.prompts.line_map import align
from token_lsp.prompts.prompt import Prompt, Source
from token_lsp.prompts.templates import expand

_ROLE_TAG = re.compile(r"""\{\{~?[ \t]{0,9}(?:role[ \t]{1,9}["']([a-z]+)["']|history)[ \t]{0,9}~?\}\}""")
_ROLE_MARKER = re.compile(r"<<<dotprompt:(?:role:([a-z]+)|history)>>>")
_OTHER_MARKER = re.compile(r"<<<dotprompt:(?:media|section)>>>")


def _partial_file(written: str) -> list[str]:
    path = PurePosixPath(written)
    return [f"{path.parent}/_{path.name}.prompt"]


_PARTIALS = IncludeRule(
    re.compile(r"\{\{!--.{0,2000}?--\}\}|\{\{~?#?>\s{0,9}(?P<name>[\w./-]{1,200})"),
    depth=32,
    spellings=_partial_file,
    folders=jinja.TAGS.folders,
    in_code=True,
    repeats=True,
)


def _with_markers(template: str) -> str:
    return _ROLE_TAG.sub(lambda tag: f"<<<dotprompt:{f'role:{tag[1]}' if tag[1] else 'history'}>>>", template)


def _read(source: Source) -> Prompt:
    header, problems = source.header, []
    if header.yaml and not header.yaml.error:
        body = source.body.strip()
        first_line = header.body_line + lines_before(source.body, body)
    else:
        body, first_line = source.text, 0
    if header.yaml and header.yaml.error:
        line, cause = header.yaml.error
        message = f"The front matter is not valid YAML ({cause}), so Dotprompt refuses the file or sends all of it."
        problems.append(Diagnostic("bad-setting", "warning", header.first_line + line, message))
    defaults = header.value("input", "default")
    values = defaults if isinstance(defaults, dict) else {}
    expansion = expand(source, source.passage(body, first_line, "template"), "handlebars", values, _PARTIALS)
    text = expansion.text if expansion.prompt.template == "rendered" else _with_markers(body)
    chat = Chat(source, align(text, _with_markers(body), first_line))
    role, line = "user", 0
    for index, piece in enumerate(_ROLE_MARKER.split(text)):
        if index % 2:
            role = piece or "model"  # What follows the history is the model's.
            continue
        if piece.strip():
            chat.add(role, line, "".join(part for part in _OTHER_MARKER.split(piece) if part.strip()), line)
        line += piece.count("\n")
    media = ["media"] * ("<<<dotprompt:media>>>" in text)  # It costs tokens too, but is not text.
    prompt = expansion.prompt
    return replace(
        prompt,
        passages=chat.messages,
        unresolved=[*prompt.unresolved, *media],
        problems=[*problems, *prompt.problems],
    )


DOTPROMPT = Format(
    "dotprompt",
    r"[^/]*\.prompt",
    _read,
    header=partial(front_matter.fenced, opening=front_matter.DASHES_AFTER_COMMENTS),
    reply_keys=["config.maxOutputTokens"],
)
