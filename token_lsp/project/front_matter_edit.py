"""Sets one of our keys in a file's front matter, and disturbs nothing else."""

import json
import re
from typing import NamedTuple

from token_lsp.analysis.document import Document
from token_lsp.models import names
from token_lsp.project.file_settings import NAMESPACE, entry_of
from token_lsp.prompts.front_matter import FrontMatter
from token_lsp.text import TooLarge

Place = tuple[int, int]  # A line, and code points into it.


class Edit(NamedTuple):
    start: Place
    end: Place
    text: str

    def applied_to(self, text: str) -> str:
        lines = text.split("\n")
        start, end = (
            sum(len(line) + 1 for line in lines[:number]) + column for number, column in (self.start, self.end)
        )
        return text[:start] + self.text + text[end:]


def set_key(document: Document, key: str, value: str) -> Edit | None:
    """None if this front matter is written in a way that we cannot change safely."""
    source, format_ = document.source, document.format
    if not format_.has_front_matter or source.header.is_unclosed or document.prompt is None:
        return None
    scalar = value if re.fullmatch(r"\w[\w./:-]*(?<!:)", value) else json.dumps(value)
    edit = _replacing(document, key, scalar) or _inserting(source.header, key, scalar, format_.model_keys != ())
    try:
        after = format_.header(edit.applied_to(source.text))
    except TooLarge:
        return None
    found = entry_of(key, after, format_)
    was_valid = not (source.header.yaml and source.header.yaml.error)
    is_sound = found and found[1].written == value and not (was_valid and after.yaml and after.yaml.error)
    return edit if is_sound else None


def _replacing(document: Document, key: str, scalar: str) -> Edit | None:
    found = entry_of(key, document.source.header, document.format)
    if not found:
        return None
    dotted, entry = found
    # A deployment's name, or a variable, is for the host. Ours goes beside it.
    if not dotted.startswith(NAMESPACE) and (dotted.endswith("deployment") or names.is_placeholder(str(entry.written))):
        return None
    lines = document.source.text.split("\n", entry.value_end[0] + 1)
    end = entry.value_end
    while end > entry.value_start and (end[0] >= len(lines) or not lines[end[0]][: end[1]].strip()):
        end = (end[0] - 1, len(lines[end[0] - 1]))  # A block ends where the next key starts.
    end = (end[0], min(end[1], len(lines[end[0]])))
    if entry.value_start[0] == entry.line and entry.written is not None:
        return Edit(entry.value_start, end, scalar)
    colon = lines[entry.line].find(":", entry.column) + 1
    return Edit((entry.line, colon), max(end, (entry.line, colon)), f" {scalar}")


def _inserting(header: FrontMatter, key: str, scalar: str, format_has_own_model: bool) -> Edit:
    def at(line: int, text: str) -> Edit:
        return Edit((line, 0), (line, 0), text)

    if not header.yaml:
        return at(0, f"---\n{key}: {scalar}\n---\n")
    if block := header.entry(NAMESPACE):
        indent = " " * (block.value_start[1] if block.value_start[0] > block.line else 2)
        return at(block.line + 1, f"{indent}{key}: {scalar}\n")
    is_whole_file = header.first_line == 0
    keys = header.yaml.keys()
    first = header.entry(keys[0]) if keys else None
    line = (first.line if first else 0) if is_whole_file else header.body_line - 1
    if key == "model" and (format_has_own_model or header.entry(key)):
        return at(line, f"{NAMESPACE}:\n  {key}: {scalar}\n")
    return at(line, f"{key}: {scalar}\n")
