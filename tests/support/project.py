"""A folder of files, and the command line run in it."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from token_lsp.cli import cli

ROOT = Path(__file__).parents[2]


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, *arguments, **options):
        """In this process, which is quick."""
        with contextlib.chdir(self.root):
            return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, **options)

    def start(self, *arguments, env=None, **options):
        """In a process of its own. None in `env` unsets a variable."""
        environment = {key: str(value) for key, value in (os.environ | (env or {})).items() if value is not None}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-m", "token_lsp", *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.root, env=environment, **pipes | options)

    def spawn(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                output, errors = process.communicate(timeout=120)
            finally:
                process.kill()
        assert "Traceback" not in (errors or ""), errors
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def entries(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)["files"]

    def entry(self, name, content=None, *flags):
        if content is not None:
            self.write(name, content)
        return self.entries("count", name, *flags)[0]

    def spawned_entry(self, *arguments, **options):
        return json.loads(self.spawn("count", *arguments, "--format", "json", **options).stdout)["files"][0]

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "A commit")


def codes(entry):
    return [found["code"] for found in entry["diagnostics"]]


def flat(sections):
    return [row for section in sections for row in (section, *flat(section["children"]))]
