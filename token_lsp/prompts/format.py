"""What a format declares, and the parts that most formats share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from token_lsp.diagnostics import Severity
from token_lsp.prompts import front_matter
from token_lsp.prompts.front_matter import FrontMatter
from token_lsp.prompts.includes import IncludeRule, Walk
from token_lsp.prompts.prompt import Passage, Prompt, Source


@dataclass(frozen=True)
class HostLimit:
    name: str  # Its key under `[limits]`, which has the number.
    unit: Literal["bytes", "characters", "lines", "tokens"]
    of: Literal["file", "body", "description"]
    severity: Severity
    consequence: str
    # How much of the limit other files use first, or None if the host does not read this file.
    used_before: Callable[[Source], int | None] = lambda source: 0


@dataclass(frozen=True)
class Format:
    id: str
    paths: str  # A regular expression for the end of the lower-case path, from a slash on.
    read: Callable[[Source], Prompt]
    header: Callable[[str], FrontMatter] = front_matter.fenced
    has_front_matter: bool = True  # Whether settings can be written into the file.
    model_keys: Sequence[str] = ()  # Dotted, beside `model`. The first that is set counts.
    reply_keys: Sequence[str] = ()
    inherits: Callable[[Source], FrontMatter | None] = lambda source: None
    default_model: str | None = None
    limits: Sequence[HostLimit] = ()
    agent: str | None = None  # The agent that loads it on every request.
    note: str | None = None  # For the hover.
    claims: Callable[[str], bool] = lambda text: True  # For formats that share their paths with another.
    needs_prompts_folder: bool = False  # The path alone does not say that the file is a prompt.


def reader(
    text: Callable[[Source], Passage] = Source.body_passage,
    includes: IncludeRule | None = None,
    variables: re.Pattern[str] | None = None,
) -> Callable[[Source], Prompt]:
    """For a format that sends one text, with included files attached and variables that the host fills."""

    def read(source: Source) -> Prompt:
        passage = text(source)
        unfilled = variables_in(passage, variables) if variables else []
        template: Literal["as-written"] | None = "as-written" if unfilled else None
        if not includes:
            return Prompt([passage], unresolved=unfilled, template=template)
        walk = Walk(source, passage, includes)
        return Prompt([passage], walk.includes(), unfilled, template, walk.problems)

    return read


def variables_in(passage: Passage, pattern: re.Pattern[str]) -> list[str]:
    found = passage.layout.find(pattern, in_code=True)
    return list(dict.fromkeys(match[match.lastgroup or 0] for _, _, match in found))


def project_of(marker: str) -> Callable[[Path, Path], list[Path]]:
    """Paths start from the folder that holds `marker`, such as `.cursor`, or else from the file's own."""

    def folders(file: Path, root: Path) -> list[Path]:
        return [next((p.parent for p in file.parents if p.name.lower() == marker), root), file.parent]

    return folders
