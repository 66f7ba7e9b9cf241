"""The JSON that scripts read."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from token_lsp.cli.output import Result

SCHEMA = 1


def entry(result: Result) -> dict[str, Any]:
    fields = result.report.to_json(result.name)
    if change := result.change:
        fields["since"] = {
            "revision": change.revision,
            "tokensBefore": change.before.used if change.before else None,
            "tokens": change.tokens,
            "cost": change.cost,
        }
    return fields


def print_json(**fields: object) -> None:
    # Indenting takes Python's slow encoder, so it is only for people.
    print(json.dumps({"schema": SCHEMA, **fields}, indent=2 if sys.stdout.isatty() else None))


def write(results: Sequence[Result]) -> None:
    print_json(files=list(map(entry, results)))
