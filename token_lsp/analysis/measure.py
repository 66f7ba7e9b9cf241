"""Counts a document and judges it. The editor and the command line both call this."""

from collections.abc import Callable
from dataclasses import replace

from token_lsp.analysis.document import Document
from token_lsp.analysis.host_limits import limit_diagnostics
from token_lsp.analysis.meter import Meter, NotYet
from token_lsp.analysis.overhead import overhead_of
from token_lsp.analysis.report import Report
from token_lsp.analysis.tally import Tally
from token_lsp.analysis.target import Target
from token_lsp.analysis.verdict import budget_diagnostics, model_diagnostics
from token_lsp.diagnostics import Diagnostic
from token_lsp.prompts.prompt import Prompt
from token_lsp.tokenizers import registry
from token_lsp.tokenizers.profile import Tokenizer, Unavailable

_LOADING = "the tokenizer is still being loaded or downloaded; its count will replace this"
_COUNTING = "the tokenizer is still counting; its count will replace this"


def measure(document: Document, may_wait: Callable[[], bool] = lambda: True) -> Report:
    """If `may_wait` says no, an estimate stands in for anything slow, and the report is not final."""
    report = _measure(document, document.targets[0], may_wait)
    if not document.is_prompt:
        return replace(report, diagnostics=[d for d in report.diagnostics if d.code == "too-large"])
    diagnostics, is_final = list(report.diagnostics), report.is_final
    # The host may use any of the listed models. One that fits the first may not fit another.
    for target in document.targets[1:]:
        other = _measure(document, target, may_wait)
        is_final &= other.is_final
        diagnostics += (d for d in other.diagnostics if d.code == "unknown-model")
        if not any(d.code == "over-budget" for d in report.diagnostics):
            diagnostics += (_for_listed_model(d) for d in other.diagnostics if d.code == "over-budget")
    return replace(report, diagnostics=sorted(diagnostics, key=lambda d: d.line), is_final=is_final)


def _for_listed_model(over: Diagnostic) -> Diagnostic:
    return Diagnostic("maybe-over-budget", "warning", over.line, f"On another listed model: {over.message}")


def _measure(document: Document, target: Target, may_wait: Callable[[], bool]) -> Report:
    prompt, wanted = document.prompt, target.wanted
    if prompt is None:
        return Report(document, target, diagnostics=document.problems)

    def report_with(tokenizer: Tokenizer, is_final: bool = True) -> Report:
        tally = Tally(prompt, Meter(tokenizer, may_wait))
        return judged(counted(document, target, prompt, tokenizer, tally, is_final), tally)

    tokenizer = registry.ready(wanted)
    if tokenizer is None and not may_wait():
        return report_with(registry.stand_in(wanted, _LOADING, quick=True), is_final=False)
    try:
        return report_with(tokenizer or registry.load(wanted))
    except NotYet:
        return report_with(registry.stand_in(wanted, _COUNTING, quick=True), is_final=False)
    except Unavailable as failure:
        return report_with(registry.stand_in(wanted, str(failure)))


def counted(
    document: Document,
    target: Target,
    prompt: Prompt,
    tokenizer: Tokenizer,
    tally: Tally,
    is_final: bool = True,
) -> Report:
    return Report(
        document,
        target,
        tokenizer.describe(tally.tokens, tally.texts),
        overhead_of(prompt, target.model, tokenizer),
        tally.sections(),
        tally.includes,
        [*document.problems, *prompt.problems],
        tokenizer,
        is_final,
        tally.parts_are_shares,
    )


def judged(report: Report, tally: Tally) -> Report:
    if not report.document.is_prompt:
        return report
    found = [
        *model_diagnostics(report),
        *limit_diagnostics(report, tally),
        *budget_diagnostics(report, tally),
    ]
    return replace(report, diagnostics=[*report.diagnostics, *found])
