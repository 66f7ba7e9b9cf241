"""`check` for people."""

from collections import Counter
from collections.abc import Sequence

from token_lsp.cli import terminal
from token_lsp.cli.output import Result

_BUDGET_CODES = ("over-budget", "maybe-over-budget", "near-budget")


def write(results: Sequence[Result]) -> None:
    severities: Counter[str] = Counter()
    for name, report, change in results:
        if change and change.tokens:
            print(f"{terminal.shown(name)}: {change}")
        for diagnostic in report.diagnostics:
            severities[diagnostic.severity] += 1
            colour = terminal.COLOURS[diagnostic.severity]
            place = terminal.styled(f"{terminal.shown(name)}:{diagnostic.line + 1}:", bold=True)
            print(f"{place} {terminal.styled(diagnostic.severity, fg=colour)} [{diagnostic.code}] {diagnostic.message}")
            if diagnostic.code in _BUDGET_CODES and (budget := report.target.budget):
                usage = f"{report.use_of(budget)}  {report.headline()}"
                size = max(min(terminal.width() - len(usage) - 4, 24), 5)
                print(f"  {terminal.styled(terminal.bar(report.used, budget, size), fg=colour)} {usage}")
    print(summary(len(results), severities))


def summary(files: int, severities: Counter[str]) -> str:
    names = {"error": "error", "warning": "warning", "information": "note"}
    found = [
        f"{severities[key]:,} {name}{'s' * (severities[key] != 1)}" for key, name in names.items() if severities[key]
    ]
    return f"Checked {files:,} file{'s' * (files != 1)}: {', '.join(found) or 'no problems'}."
