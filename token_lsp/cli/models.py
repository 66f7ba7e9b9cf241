"""`token-lsp models`"""

import sys

import click

from token_lsp.cli import terminal
from token_lsp.cli.options import monitoring_options
from token_lsp.cli.output.json import print_json
from token_lsp.models import names
from token_lsp.text import quoted
from token_lsp.tokenizers import listing


@click.command("models")
@click.argument("query", nargs=-1)
@click.option("--refresh", "should_refresh", is_flag=True, help="First update limits and prices from models.dev.")
@click.option("--format", "output", type=click.Choice(["text", "json"], False), default="text")
@monitoring_options
def command(query: tuple[str, ...], should_refresh: bool, output: str) -> None:
    """List models with their limits, prices, tokenizer and exactness."""
    if should_refresh:
        _refresh()
        if not query and output == "text":
            return
    wanted = " ".join(query)
    key, named = names.key_of(wanted), names.resolve(wanted) if wanted else None
    others = [m for m in names.all_models() if m != named and (key in names.key_of(m.id) or key == m.maker)]
    rows = [listing.describe(model, ask_plugins=True) for model in ([named] if named else []) + others]
    if output == "json":
        print_json(models=rows)
    elif rows:
        limits = ("contextLimit", "inputLimit", "outputLimit")
        cells = (
            (
                row["id"],
                *(f"{row[limit]:,}" if row[limit] else "-" for limit in limits),
                f"{row['price']:g}" if row["price"] else "-",
                row["profile"] or "-",
                listing.accuracy(row),
            )
            for row in rows
        )
        heads = ("Model", "Context", "Input", "Output", "$/M input", "Tokenizer", "Count")
        terminal.print_table(heads, cells, left=(0, 5, 6))
    else:
        nearest = ", ".join(names.nearest(wanted))
        terminal.warn(f"no model matches {quoted(wanted)}" + f"; the nearest are {nearest}" * bool(nearest))


def _refresh() -> None:
    from token_lsp.models.refresh import RefreshFailed, refresh

    try:
        terminal.warn(f"refreshed {refresh():,} models")
    except RefreshFailed as cause:
        terminal.warn(f"the catalog is unchanged: {cause}")
        sys.exit(2)
    names.forget()
