"""`token-lsp serve`"""

import sys

import click

from token_lsp.cli.options import monitoring_options


@click.command("serve")
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted because clients pass it. It is the only way.")
@click.option("--clientProcessId", hidden=True, expose_value=False)
@monitoring_options
def command() -> None:
    """Run the language server on standard input and output."""
    from token_lsp.lsp.server import serve

    sys.exit(serve())
