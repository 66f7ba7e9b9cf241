"""`token-lsp check`"""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import click

from token_lsp.analysis.document import Document
from token_lsp.analysis.measure import measure
from token_lsp.analysis.report import Report
from token_lsp.analysis.target import bad_setting
from token_lsp.cli.inputs import Input, Inputs
from token_lsp.cli.options import flags_layer, monitoring_options, tokenizer_options
from token_lsp.cli.output import Result
from token_lsp.files import Unreadable
from token_lsp.project.history import NoHistory, Revision, change_since
from token_lsp.settings import values


@click.command("check")
@click.argument("paths", nargs=-1)
@click.option("--model", "-m", help="Check against this model, whatever the files say.")
@click.option("--budget", help="Such as 2000, 8k or 25%.")
@tokenizer_options
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--since", metavar="REV", help="Show each prompt's change against this git revision.")
@click.option("--max-growth", metavar="AMOUNT", help="With --since: fail on more growth than this, such as 10% or 500.")
@click.option("--format", "output", type=click.Choice(["text", "json", "github", "sarif"], False), default="text")
@monitoring_options
def command(
    paths: Sequence[str],
    strict: bool,
    since: str | None,
    max_growth: str | None,
    output: str,
    **flags: object,
) -> None:
    """Check prompt files against their budgets and their hosts' limits. Exits with 1 on an error."""
    if max_growth is not None and not since:
        raise click.UsageError("--max-growth needs --since.")
    try:
        most = None if max_growth is None else values.amount(max_growth)
    except ValueError as error:
        raise click.UsageError(f"Bad --max-growth: {error}, or a share such as 10%.") from None
    inputs = Inputs(flags_layer(flags))
    found = inputs.find(paths or ["."])
    revisions = _revisions(since, inputs) if since else {}
    with_sections = output == "json"

    def check(item: Input, document: Document) -> Result:
        report = measure(document, with_sections=with_sections)
        if not since or not report.count or item.pipeline.files.root not in revisions:
            return Result(item.name, report)
        change = change_since(since, revisions[item.pipeline.files.root], item.pipeline, report)
        if most and (excess := change.excess(most)):
            report = replace(report, diagnostics=[excess, *report.diagnostics])
        return Result(item.name, report, change)

    results = inputs.map(check, found, with_sections=with_sections, always_waits=bool(since))
    results += _unseen_mistakes(inputs, results)
    import_module(f"token_lsp.cli.output.{output}").write(results)
    failing = {"error", "warning"} if strict else {"error"}
    has_failed = any(d.severity in failing for result in results for d in result.report.diagnostics)
    sys.exit(2 if inputs.failed else int(has_failed))


def _revisions(since: str, inputs: Inputs) -> dict[Path | None, Revision]:
    revisions: dict[Path | None, Revision] = {}
    for root in inputs.roots():
        try:
            revisions[root] = Revision(root, since, inputs.allowed)
        except (NoHistory, Unreadable) as cause:
            if inputs.roots().isdisjoint(root.parents):  # A submodule has other revisions, and is not compared.
                raise click.UsageError(f"--since: {cause}.") from None
    return revisions


def _unseen_mistakes(inputs: Inputs, results: Sequence[Result]) -> list[Result]:
    """A broken project file may be why no prompt was found under it. That must not pass in silence."""
    seen = {id(layer) for result in results for layer in result.report.document.settings.layers}
    unseen = []
    for layer, pipeline in inputs.project_files.values():
        if layer.problems and id(layer) not in seen and layer.origin.folder:
            path = layer.origin.folder / Path(layer.origin.label).name
            document = pipeline.prepare("", path)
            diagnostics = [bad_setting(layer, *problem) for problem in layer.problems]
            unseen.append(Result(os.path.relpath(path), Report(document, document.targets[0], diagnostics=diagnostics)))
    return unseen
