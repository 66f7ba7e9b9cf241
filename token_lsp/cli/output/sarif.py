"""SARIF 2.1.0, for code scanning."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from token_lsp.cli.output import Result
from token_lsp.diagnostics import CODES, Diagnostic
from token_lsp.version import __version__

_LEVELS = {"error": "error", "warning": "warning", "information": "note"}


def _result(name: str, diagnostic: Diagnostic) -> dict[str, object]:
    uri = Path(name).as_uri() if Path(name).is_absolute() else quote(os.fsencode(name.removeprefix("./")))
    # In a message, brackets make links and braces make placeholders.
    message = re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", diagnostic.message))
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": diagnostic.line + 1}}
    return {
        "ruleId": diagnostic.code,
        "level": _LEVELS[diagnostic.severity],
        "message": {"text": message},
        "locations": [{"physicalLocation": place}],
    }


def write(results: Sequence[Result]) -> None:
    rules = [{"id": code, "shortDescription": {"text": meaning}} for code, meaning in CODES.items()]
    run = {
        "tool": {"driver": {"name": "token-lsp", "version": __version__, "rules": rules}},
        "results": [_result(result.name, found) for result in results for found in result.report.diagnostics],
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2))
