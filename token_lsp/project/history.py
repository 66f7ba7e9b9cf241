"""The workspace as it was at a git revision, and how each prompt has changed since."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from token_lsp.analysis.measure import measure
from token_lsp.analysis.report import Report, dollars
from token_lsp.diagnostics import Diagnostic
from token_lsp.files import Files, Kind, Unreadable
from token_lsp.project.pipeline import Pipeline
from token_lsp.settings.values import Amount
from token_lsp.text import (
    MAX_DOCUMENT_BYTES,
    NotText,
    TooLarge,
    decode,
    document_too_large,
    printable,
    quoted,
)

_LINK_MODE = b"120000"
_MOST_LINKS = 16


class NoHistory(Exception):
    """The message says why."""


class Revision(Files):
    def __init__(self, root: Path, revision: str, allowed: Iterable[Path] = ()) -> None:
        super().__init__(root, allowed)
        self._repository = Path(os.path.realpath(root))
        try:
            commit = self._git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        except Unreadable as cause:
            raise NoHistory(
                f"{quoted(revision)} is not a revision here ({cause}); a shallow clone may lack it"
            ) from None
        self._blobs: dict[Path, tuple[bytes, str, int]] = {}
        for row in self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            facts, _, name = row.partition(b"\t")
            mode, kind, blob, size = facts.split()
            if kind == b"blob" and size.isdigit():
                self._blobs[self._repository / os.fsdecode(name)] = (mode, blob.decode(), int(size))
        moves = self._git("diff", "--no-ext-diff", "--name-status", "--diff-filter=R", "-M", "-z", commit, "--")
        fields = [self._repository / os.fsdecode(field) for field in moves.split(b"\0")]
        self._old_names = dict(zip(fields[2::3], fields[1::3], strict=False))

    def _git(self, *arguments: str) -> bytes:
        # A repository's own config could otherwise name a command for git to run.
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(self._repository), *arguments]
        try:
            return subprocess.run(command, capture_output=True, check=True, stdin=subprocess.DEVNULL).stdout
        except OSError:
            raise NoHistory("git is not installed") from None
        except subprocess.CalledProcessError as error:
            raise Unreadable(printable(os.fsdecode(error.stderr).strip().removeprefix("fatal: "), 120)) from None

    def old_name(self, path: Path) -> Path:
        path = Path(os.path.realpath(path.parent)) / path.name
        return self._old_names.get(path, path)

    def real_path(self, path: str) -> Path:
        current = Path(os.path.normpath(path))
        if not current.is_relative_to(self._repository):
            return super().real_path(path)
        for _ in range(_MOST_LINKS):
            link = next((p for p in (current, *current.parents) if self._blobs.get(p, (b"",))[0] == _LINK_MODE), None)
            if link is None:
                break
            target = os.fsdecode(self._git("cat-file", "blob", self._blobs[link][1]))
            current = Path(os.path.normpath(link.parent / target / current.relative_to(link)))
        return current

    def kind(self, path: Path) -> Kind:
        if not path.is_relative_to(self._repository):
            return super().kind(path)
        return "file" if path in self._blobs else "missing"

    def _read(self, path: Path) -> str:
        if not path.is_relative_to(self._repository):
            return super()._read(path)
        if path not in self._blobs:
            raise Unreadable("no such file")
        _, blob, size = self._blobs[path]
        if size > MAX_DOCUMENT_BYTES:
            raise document_too_large()
        try:
            return decode(self._git("cat-file", "blob", blob))
        except NotText as error:
            raise Unreadable(str(error)) from None


@dataclass(frozen=True)
class Change:
    revision: str
    before: Report | None  # None for a new file.
    after: Report

    @property
    def tokens(self) -> int:
        return self.after.used - (self.before.used if self.before else 0)

    @property
    def cost(self) -> float | None:
        before = self.before.cost if self.before else 0
        return None if before is None or self.after.cost is None else round(self.after.cost - before, 10)

    def __str__(self) -> str:
        about = "≈" * (self.after.is_approximate or bool(self.before and self.before.is_approximate))
        sign = "-" if self.tokens < 0 else "+"
        parts = [f"{about}{sign}{abs(self.tokens):,} tokens"]
        if self.before and self.before.used:
            parts.append(f"{self.tokens / self.before.used:+.1%}")
        if self.cost:
            parts.append(f"{about}{'-' if self.cost < 0 else '+'}{dollars(abs(self.cost))} per call")
        return f"{', '.join(parts)} since {printable(self.revision)}{'' if self.before else ' (new file)'}"

    def excess(self, most: Amount) -> Diagnostic | None:
        """A new file has no size to be a share of, so only a number of tokens limits it."""
        if (most.is_percent and not self.before) or self.tokens <= most.of(self.before.used if self.before else 0):
            return None
        return Diagnostic("too-much-growth", "error", 0, f"{self} is more than the allowed growth of {most}.")


def change_since(revision: str, old_files: Revision, pipeline: Pipeline, report: Report) -> Change:
    path = report.document.source.path
    old_path = old_files.old_name(path) if path else None
    real = old_files.locate(old_path.parent, old_path.name) if old_path else None
    try:
        old = replace(pipeline, files=old_files).prepare(old_files.read(real), old_path) if real else None
    except (Unreadable, TooLarge):
        old = None
    if old is None or old.prompt is None:
        return Change(revision, None, report)
    # A tokenizer file or a project file may be untracked. Only the prompt's own change of model is a change.
    in_front_matter = "front-matter" in (t.model_layer.origin.source for t in (old.targets[0], report.target))
    if report.target.wanted.tokenizer or not in_front_matter:
        old = replace(old, targets=[report.target])
    return Change(revision, measure(replace(old, is_prompt=False), with_sections=False), report)
