"""Renders templates in a worker process, which bounds their time and memory.

Each engine is a module with `render(template, values, partials) -> Rendering`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from typing import Any, Literal, NamedTuple

from token_lsp.diagnostics import Diagnostic
from token_lsp.prompts.format import variables_in
from token_lsp.prompts.includes import IncludeRule, Walk, path_in
from token_lsp.prompts.line_map import LineMap, align
from token_lsp.prompts.prompt import Passage, Prompt, Source
from token_lsp.text import MAX_DOCUMENT_BYTES, without_surrogates
from token_lsp.workers.child import limit_memory
from token_lsp.workers.pool import Pool, WorkerDied, WorkerFailed

Engine = Literal["jinja", "handlebars", "mustache"]

# For a template that no engine has parsed, perhaps because it is half typed.
VARIABLE = re.compile(r"\{\{[{~\s-]{0,9}(?!(?:role|history|else|this|media|section|json)\b)(?P<name>[A-Za-z_]\w*)")

_SECONDS = 2
_MEMORY = 1024**3
_pool = Pool(2)


class Rendering(NamedTuple):
    text: str | None = None  # None if the template is to be counted as written.
    unfilled: tuple[str, ...] | None = None  # None if the engine could not tell.
    code: str | None = None
    problem: str | None = None


TOO_LARGE = Rendering(code="too-large", problem="Rendered, the template is larger than the limit of 16 MiB")


@dataclass(frozen=True)
class Expansion:
    """A template, rendered if it can be. `prompt` still lacks its passages."""

    text: str
    lines: LineMap
    prompt: Prompt


def expand(
    source: Source,
    template: Passage,
    engine: Engine,
    values: Mapping[Any, Any],
    rule: IncludeRule | None = None,
) -> Expansion:
    written = template.layout.text
    if "{{" not in written and (engine != "jinja" or ("{%" not in written and "{#" not in written)):
        return Expansion(written, template.lines, Prompt([]))
    walk = Walk(source, template, rule) if rule else None
    partials = {path_in(found): node.layout.text for found, node in walk.edges()} if walk else {}
    problems = walk.problems if walk else []
    rendering = Rendering() if problems else _render(_Call(engine, written, values, partials))
    first_line = template.lines.source(0)
    if rendering.code:
        severity: Literal["error", "warning"] = "error" if rendering.code == "too-large" else "warning"
        problems.append(
            Diagnostic(rendering.code, severity, first_line, f"{rendering.problem}. It is counted as written.")
        )
    prompt = Prompt([], walk.includes(spliced=rendering.text is not None) if walk else (), problems=problems)
    if rendering.text is not None:
        text = without_surrogates(rendering.text)
        return Expansion(text, align(text, written, first_line), replace(prompt, template="rendered"))
    unfilled = rendering.unfilled
    if unfilled is None:
        unfilled = tuple(name for name in variables_in(template, VARIABLE) if name not in values)
    return Expansion(written, template.lines, replace(prompt, unresolved=unfilled, template="as-written"))


@dataclass(frozen=True)
class _Call:
    engine: Engine
    template: str
    values: Mapping[Any, Any]
    partials: Mapping[str, str]

    def __hash__(self) -> int:
        return hash(self.template)


@lru_cache(maxsize=4)  # Editing the budget must not run a slow template again.
def _render(call: _Call) -> Rendering:
    seconds = _SECONDS + len(call.template) // 50_000
    try:
        rendering: Rendering = _pool.call(f"{__name__}:render_in_worker", call, seconds=seconds)
    except WorkerDied:
        return Rendering(code="too-large", problem=f"The template runs past the limit of {seconds} seconds")
    except (WorkerFailed, RecursionError):
        return Rendering()
    return rendering


def render_in_worker(call: _Call) -> Rendering:
    engine = import_module(f"{__name__}.{call.engine}")
    limit_memory(_MEMORY)
    try:
        rendering: Rendering = engine.render(call.template, call.values, call.partials)
    except MemoryError:
        return TOO_LARGE
    except RecursionError:
        return Rendering(code="too-large", problem="The template nests or calls itself past the limit of its engine")
    size = len(rendering.text.encode(errors="replace")) if rendering.text else 0
    return TOO_LARGE if size > MAX_DOCUMENT_BYTES else rendering
