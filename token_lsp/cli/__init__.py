"""The command line: arguments and output formats. The work is done by the pipeline that the server uses."""

import io
import os
import sys

import click

from token_lsp.cli import check, count, doctor, fetch, models, serve, trim
from token_lsp.version import __version__
from token_lsp.workers.pool import stop_all


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="token-lsp")
def cli() -> None:
    """Token counts and budgets for LLM prompts and agent files."""


for module in (serve, count, check, trim, models, fetch, doctor):
    cli.add_command(module.command)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":  # File names are UTF-8 even where the locale is not.
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # `≈` must survive a pipe on Windows.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        cli(prog_name="token-lsp")
    except SystemExit as exit_:
        if isinstance(exit_.__context__, click.Abort):  # Ctrl-C does not wait for counts that are running.
            stop_all()
            os._exit(130)
        raise
