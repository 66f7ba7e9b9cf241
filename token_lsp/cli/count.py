"""`token-lsp count`"""

import os
import stat
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from token_lsp.analysis.document import Document
from token_lsp.analysis.measure import measure
from token_lsp.analysis.report import Report
from token_lsp.cli import terminal
from token_lsp.cli.inputs import Input, Inputs
from token_lsp.cli.options import flags_layer, monitoring_options, tokenizer_options
from token_lsp.cli.output import Result, counts, json
from token_lsp.project.agents import AGENTS, always_loaded
from token_lsp.project.pipeline import RAW

# These say that a count is not what the user may take it for. The rest is for `check`.
_DOUBTS = ("unknown-model", "bad-setting", "include", "template", "too-large")


@click.command("count")
@click.argument("paths", nargs=-1)
@click.option("--model", "-m", "models", multiple=True, help="Count for this model. Repeat it to compare.")
@click.option("--budget", help="Such as 2000, 8k or 25%.")
@tokenizer_options
@click.option("--sections", is_flag=True, help="Draw the tree of sections.")
@click.option("--raw", is_flag=True, help="Count the whole file, and interpret nothing.")
@click.option("--provider", is_flag=True, help="Send the text to Anthropic or Google for their own count.")
@click.option("--agent", type=click.Choice(list(AGENTS), False), help="Total what this agent always loads in a folder.")
@click.option("--format", "output", type=click.Choice(["text", "json"], False), default="text")
@monitoring_options
def command(
    paths: Sequence[str],
    models: Sequence[str],
    sections: bool,
    raw: bool,
    provider: bool,
    agent: str | None,
    output: str,
    **flags: object,
) -> None:
    """Count tokens in files, folders or standard input (-)."""
    inputs = Inputs(flags_layer({**flags, "model": tuple(models[:1])}), RAW if raw else None)
    if agent:
        if len(paths) > 1 or len(models) > 1 or raw or provider or not os.path.isdir(folder := (*paths, ".")[0]):
            raise click.UsageError("--agent takes one folder and one model, and neither --raw nor --provider.")
        _count_agent(agent, folder, inputs, output)
        return
    with_sections = sections or output == "json"

    def count(item: Input, document: Document) -> list[Result]:
        documents = [document.for_model(model) for model in models] if len(models) > 1 else [document]
        reports = [measure(document, with_sections=with_sections) for document in documents]
        return [Result(item.name, _ask_provider(item.name, report) if provider else report) for report in reports]

    if len(models) > 1 and flags["tokenizer"]:
        raise click.UsageError("--tokenizer would give every --model the same count. Use one or the other.")
    found = inputs.find(paths or ["-" if _is_piped() else "."])
    files = inputs.map(count, found, with_sections=with_sections, always_waits=provider or len(models) > 1)
    results = [result for results in files for result in results]
    if output == "json":
        json.write(results)
    else:
        counts.write(files, sections)
        doubts = ((name, d) for name, report, _ in results for d in report.diagnostics if d.code in _DOUBTS)
        for name, doubt in dict.fromkeys(doubts):
            terminal.warn(f"{name}:{doubt.line + 1}: [{doubt.code}] {doubt.message}")
        if not found:
            terminal.warn("no prompt files found; name a file, or mark some with [[files]] in token-lsp.toml")
    sys.exit(2 if inputs.failed or any(result.report.count is None for result in results) else 0)


def _is_piped() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _ask_provider(name: str, report: Report) -> Report:
    from token_lsp.analysis.provider_count import with_provider_count
    from token_lsp.tokenizers.providers import ProviderFailed

    try:
        return with_provider_count(report)
    except ProviderFailed as cause:
        terminal.warn(f"{name}: this is the local count, as {cause}")
        return report


def _count_agent(agent: str, argument: str, inputs: Inputs, output: str) -> None:
    folder = Path(os.path.abspath(argument))
    pipeline = inputs.pipeline_for(folder)
    with terminal.progress(1):
        loaded = always_loaded(agent, folder, replace(pipeline, is_named=False))
    results = [Result(pipeline.files.shown(item.path), item.report) for item in loaded.items]
    if output == "text":
        counts.write_agent(loaded, results)
        return
    total = loaded.total.to_json("")
    keys = ("model", "method", "approximate", "reason", "tokens", "low", "high", "cost")
    json.print_json(
        agent={"name": agent, **{key: total[key] for key in keys}},
        files=[json.entry(result) | {"loaded": item.part} for item, result in zip(loaded.items, results, strict=True)],
    )
