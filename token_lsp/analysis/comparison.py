"""One file across models."""

from token_lsp.analysis.report import Report

HEADS = ("Model", "Tokens", "Of window", "Cost per call", "Method")
# For when the user names none: each maker's everyday model.
USUAL_MODELS = ("gpt-5", "gpt-4o", "sonnet", "opus", "haiku", "gemini-2.5-pro", "deepseek-chat")


def row_of(report: Report) -> tuple[str, ...]:
    if not report.count:
        return (report.target.label, "too large", "", "", "")
    window = report.target.model.context if report.target.model else None
    share = report.use_of(window) if window else "unknown"
    return (
        report.target.label,
        report.show(report.used),
        share,
        report.show_cost() or "unknown",
        report.count.method,
    )
