"""One module per `--format` of `check`. Each has `write(results)`."""

from typing import NamedTuple

from token_lsp.analysis.report import Report
from token_lsp.project.history import Change


class Result(NamedTuple):
    name: str
    report: Report
    change: Change | None = None
