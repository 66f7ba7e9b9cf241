"""Code actions. These run in a thread, as finding a model that fits takes counting."""

import math
from collections.abc import Iterator
from itertools import islice

from lsprotocol import types

from token_lsp.analysis.measure import measure
from token_lsp.analysis.report import Report
from token_lsp.analysis.target import allowance, names_in
from token_lsp.lsp import boundaries
from token_lsp.lsp.hover import is_summary_line
from token_lsp.lsp.tracked import Analysis
from token_lsp.models import names
from token_lsp.project.front_matter_edit import Edit, set_key
from token_lsp.tokenizers.providers import provider_of

_FIX, _OTHER = types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor
_BUDGET_CODES = {"over-budget", "maybe-over-budget", "near-budget"}
_ROOMY_MODELS = ("gpt-4o", "gpt-5", "gpt-4.1", "sonnet", "opus", "gemini-2.5-flash", "gemini-2.5-pro")
_MOST_MODELS = 3
_FRONT_MATTER_TOKENS = 12  # Some formats send the key that we add.


def text_edit(analysis: Analysis, edit: Edit | None) -> types.TextEdit | None:
    buffer = analysis.buffer
    if edit is None or buffer.has_own_line_numbers or not buffer.is_in_sync:
        return None
    mark = int(buffer.text.startswith("\ufeff"))
    ends = (buffer.position(line, column + mark * (line == 0)) for line, column in (edit.start, edit.end))
    line_end = buffer.line(0)[len(buffer.content(0)) :] or "\n"
    return types.TextEdit(types.Range(*ends), edit.text.replace("\n", line_end))


def code_actions(analysis: Analysis, uri: str, span: types.Range, boundaries_on: bool) -> Iterator[types.CodeAction]:
    report, buffer = analysis.report, analysis.buffer
    lines = range(buffer.pipeline_line(span.start.line), buffer.pipeline_line(span.end.line + 1))
    codes = {found.code for found in report.diagnostics if found.line in lines}
    at_top = report.document.is_prompt and is_summary_line(report, lines.start)

    def changing(title: str, edit: Edit | None, kind: types.CodeActionKind = _FIX) -> Iterator[types.CodeAction]:
        if change := text_edit(analysis, edit):
            yield types.CodeAction(title, kind, edit=types.WorkspaceEdit({uri: [change]}))

    def running(title: str, command: str, *more: object, kind: types.CodeActionKind = _OTHER) -> types.CodeAction:
        return types.CodeAction(
            title, kind, command=types.Command(title, f"tokenLsp.{command}", arguments=[uri, *more])
        )

    if span.start != span.end:
        yield running("Count the tokens in the selection", "countSelection", span)
    if "unknown-model" in codes:
        for name, edit in _corrections(analysis):
            yield from changing(f"Change the model to {name}", edit)
    if at_top:
        codes |= _BUDGET_CODES & {found.code for found in report.diagnostics}
    if codes & _BUDGET_CODES and not report.fits:
        yield running(f"Trim to the budget of {report.target.budget:,} tokens", "trim", kind=_FIX)
        for name in islice(_models_that_fit(report), _MOST_MODELS):
            yield from changing(f"Switch to {name}, where it fits", set_key(report.document, "model", name))
    if (budget := _roomy_budget(report)) and (codes & _BUDGET_CODES if report.target.budget_layer else at_top):
        verb, kind = ("Raise", _FIX) if report.target.budget_layer else ("Set", _OTHER)
        yield from changing(
            f"{verb} the budget to {budget:,} tokens", set_key(report.document, "budget", str(budget)), kind
        )
    if at_top and report.count:
        yield running("Compare token counts across models", "compare")
        if report.target.wanted.model and (provider := provider_of(report.target.wanted.model)):
            yield running(f"Send this prompt to {provider.name} for its count", "providerCount")
    if report.document.is_prompt and (boundaries_on or boundaries.can_split(report)):
        yield running(f"{'Hide' if boundaries_on else 'Show'} token boundaries in hovers", "toggleBoundaries")


def _corrections(analysis: Analysis) -> Iterator[tuple[str, Edit | None]]:
    document, layer = analysis.report.document, analysis.report.target.model_layer
    for written, target in zip(names_in(layer), document.targets, strict=True):
        for name in () if target.model or names.is_placeholder(written) else names.nearest(written):
            # The host may need its prefix, as in `googleai/`.
            prefixed = f"{written.rpartition('/')[0]}/{name}".lstrip("/")
            corrected = prefixed if names.resolve(prefixed) else name
            if len(document.targets) == 1:
                yield corrected, set_key(document, "model", corrected)
            elif "model" in layer.lines:  # One name in a list.
                lines = document.source.text.split("\n", document.source.header.body_line)
                for line in range(layer.lines["model"], len(lines) - 1):
                    if (start := lines[line].find(written)) >= 0:
                        yield corrected, Edit((line, start), (line, start + len(written)), corrected)
                        break


def _models_that_fit(report: Report) -> Iterator[str]:
    """The same maker's first."""
    maker = report.target.model and report.target.model.maker
    models = sorted(filter(None, map(names.resolve, _ROOMY_MODELS)), key=lambda model: model.maker != maker)
    for model in () if report.target.wanted.tokenizer else models:
        if model.id != report.target.name and measure(report.document.for_model(model.id), lambda: False).fits:
            yield model.id


def _roomy_budget(report: Report) -> int | None:
    """A round number that leaves the file under `warn-at`, if the model has room for it."""
    if not report.count:
        return None
    least = report.count.high + report.overhead.tokens
    needed = (least + _FRONT_MATTER_TOKENS) / report.document.settings["warn-at"]
    step = max(10 ** (len(str(int(needed))) - 2), 10)
    most = allowance(report.target.model, report.target.reserved)
    budget = min(math.ceil(needed / step) * step, math.inf if most is None else most)
    is_new = budget >= least and not (report.target.budget_layer and budget <= (report.target.budget or 0))
    return int(budget) if is_new else None
