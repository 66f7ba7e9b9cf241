"""Jinja templates. They have no sample values, so most are counted as written."""

import re
from dataclasses import replace
from pathlib import Path

from token_lsp.prompts.format import Format
from token_lsp.prompts.formats.plain import PLAIN
from token_lsp.prompts.includes import IncludeRule
from token_lsp.prompts.prompt import Passage, Prompt, Source
from token_lsp.prompts.templates import expand


def _folders(file: Path, root: Path) -> list[Path]:
    """The loader's folder is set in code that we cannot see: take the nearest that has the file."""
    return [file.parent, *(folder for folder in file.parents[1:] if folder.is_relative_to(root))]


TAGS = IncludeRule(
    re.compile(
        r"\{#[^#]{0,2000}#\}"
        r"""|\{%[-+]?\s{0,40}(?:include|extends|import|from)\s{1,40}["'](?P<path>[^"'\n]{1,400})["']"""
    ),
    depth=32,
    spellings=lambda written: [written],
    folders=_folders,
    in_code=True,
    repeats=True,
)


def _read(source: Source) -> Prompt:
    expansion = expand(source, source.passage(source.body, source.header.body_line, "template"), "jinja", {}, TAGS)
    return replace(expansion.prompt, passages=[Passage(source.layouts.of("body", expansion.text), expansion.lines)])


JINJA = Format("jinja", r"[^/]*\.(?:j2|jinja2?)", _read, reply_keys=PLAIN.reply_keys, needs_prompts_folder=True)
