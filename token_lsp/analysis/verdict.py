"""The diagnostics that depend on the count: the budget, and whether the model is known."""

from collections.abc import Iterator

from token_lsp.analysis.report import Report
from token_lsp.analysis.tally import Tally
from token_lsp.analysis.target import bad_setting
from token_lsp.diagnostics import Diagnostic, Severity
from token_lsp.models import names
from token_lsp.text import quoted
from token_lsp.tokenizers import registry


def budget_diagnostics(report: Report, tally: Tally) -> Iterator[Diagnostic]:
    count, target, overhead = report.count, report.target, report.overhead.tokens
    if count is None or (budget := target.budget) is None:
        return

    def line_past(limit: float, reading: int) -> int:
        """Where the limit is passed, if the true count is `reading`."""
        return tally.line_past(int((limit - overhead) * count.tokens / max(reading, 1)))

    used = f"{report.show(report.used)} tokens"
    against = f"the budget of {budget:,} for {target.label}"
    if not target.budget_layer and target.model:
        capped = budget == target.model.input
        against += " (its input limit)" if capped else f" (its window, less {target.reserved:,} for the reply)"
    threshold = budget * report.document.settings["warn-at"]
    if count.low + overhead > budget:
        message = f"{used} is {report.show(report.used - budget)} over {against}."
        yield Diagnostic("over-budget", "error", line_past(budget, count.tokens), message)
    elif count.high + overhead > budget:
        span = f"{count.low + overhead:,} to {count.high + overhead:,}"
        message = f"{used} ({span}) may be up to ≈{count.high + overhead - budget:,} over {against}."
        yield Diagnostic("maybe-over-budget", "warning", line_past(budget, count.high), message)
    elif report.used >= threshold - 1e-9 and report.used:
        message = f"{used} is {report.use_of(budget)} of {against}; {report.show(budget - report.used)} left."
        yield Diagnostic("near-budget", "information", line_past(threshold, count.tokens), message)


def model_diagnostics(report: Report) -> Iterator[Diagnostic]:
    """Only a final report knows: a plugin or the hub may yet serve the model."""
    target, wanted = report.target, report.target.wanted
    if not (report.is_final and report.count and report.tokenizer and report.tokenizer.is_stand_in):
        return
    if wanted.tokenizer and target.tokenizer_layer:
        if not isinstance(wanted.tokenizer, str) or registry.profile_for(wanted) is None:
            yield bad_setting(target.tokenizer_layer, "tokenizer", f"Bad `tokenizer`: {report.count.reason}.")
    elif wanted.name and not target.model and (wanted.typed_repository or registry.profile_for(wanted) is None):
        severity, message = _unknown(wanted.name, target.model_layer.names_a_deployment)
        origin = target.model_layer.origin
        where = "" if origin.source == "front-matter" else f" It is set in {origin.label}."
        yield Diagnostic("unknown-model", severity, target.model_layer.lines.get("model", 0), message + where)


def _unknown(name: str, is_deployment: bool) -> tuple[Severity, str]:
    if names.is_not_for_text(name):
        return "information", f"{quoted(name)} is not a text model, so the count is an estimate."
    if names.is_placeholder(name) or is_deployment:
        what = "a placeholder" if names.is_placeholder(name) else "a deployment name"
        return "information", (
            f"{quoted(name)} is {what}, so the count is an estimate. "
            "Name its model under `token-lsp:` here, or under [aliases] in token-lsp.toml."
        )
    nearest = ", ".join(names.nearest(name))
    advice = f"Did you mean {nearest}?" if nearest else "Describe it under [models] or [aliases] in token-lsp.toml."
    return "warning", f"Unknown model {quoted(name)}: the count is an estimate, with no limit. {advice}"
