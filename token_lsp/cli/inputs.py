"""From path arguments to results. A file that cannot be read is reported, and the others still count."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from token_lsp.analysis.document import Document
from token_lsp.analysis.measure import count_together, is_instant
from token_lsp.cli import terminal
from token_lsp.files import Files, Unreadable, read_file, repository_of
from token_lsp.lazy import cached_property
from token_lsp.monitoring import log_failure
from token_lsp.project import walk
from token_lsp.project.pipeline import Pipeline
from token_lsp.prompts.format import Format
from token_lsp.settings.layers import Layer
from token_lsp.settings.project_file import find_project_file
from token_lsp.text import MAX_DOCUMENT_BYTES, NotText, TooLarge, decode
from token_lsp.workers.pool import CORES

T = TypeVar("T")

_THREADS = max(CORES, 4)
_BATCH_FILES = 200


@dataclass(frozen=True)
class Input:
    name: str  # As the user would write it.
    path: Path | None  # None for standard input.
    pipeline: Pipeline
    was_found: bool = False  # By a walk, not named.

    @cached_property
    def text(self) -> str:
        if self.path:
            return walk.read_found(self.path, self.pipeline) if self.was_found else read_file(self.path)
        try:
            return decode(sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1) if sys.stdin else b"")
        except NotText as error:
            raise Unreadable(str(error)) from None

    def prepare(self) -> Document:
        try:
            return self.pipeline.prepare(self.text, self.path)
        except TooLarge as limit:
            return self.pipeline.prepare(limit, self.path)


class ProjectFile(NamedTuple):
    layer: Layer
    pipeline: Pipeline


class Inputs:
    def __init__(self, flags: Layer, format_: Format | None = None) -> None:
        self.failed = False
        self.project_files: dict[int, ProjectFile] = {}  # Those that a walk met.
        self.allowed = [Path(folder).expanduser() for folder in flags.values.get("allow-paths", ())]
        self._flags, self._format = flags, format_
        self._pipelines: dict[Path, Pipeline] = {}

    def pipeline_for(self, folder: Path) -> Pipeline:
        if folder not in self._pipelines:
            root = repository_of(folder) or folder
            pipeline = Pipeline(Files(root, self.allowed), flags=[self._flags], is_named=True, format=self._format)
            self._pipelines[folder] = self._pipelines.setdefault(root, pipeline)
        return self._pipelines[folder]

    def roots(self) -> set[Path]:
        return {root for pipeline in self._pipelines.values() if (root := pipeline.files.root)}

    def fail(self, name: str, cause: object) -> None:
        self.failed = True
        terminal.warn(f"{name}: {cause}")

    def find(self, arguments: Sequence[str]) -> list[Input]:
        found: dict[Path | None, Input] = {}
        for argument in arguments:
            path = Path(os.path.abspath(argument))
            if argument == "-":
                found[None] = Input("-", None, self.pipeline_for(Path.cwd()))
            elif os.path.isdir(path):
                for item in self._under(argument, path):
                    found.setdefault(item.path, item)
            else:
                found[path] = Input(argument.replace(os.sep, "/"), path, self.pipeline_for(path.parent))
        return list(found.values())

    def _under(self, argument: str, folder: Path) -> Iterator[Input]:
        pipeline = self.pipeline_for(folder)
        sniffing = replace(pipeline, format=None)
        for path in walk.files_under(folder):
            if isinstance(path, OSError):
                self.fail(path.filename, str(path.strerror).lower())
                continue
            if layer := find_project_file(path.parent, pipeline.files):
                self.project_files[id(layer)] = ProjectFile(layer, pipeline)
            if walk.is_prompt_file(path, sniffing):
                # A repository inside the folder is the workspace of its own files.
                own = self.pipeline_for(path.parent) if self._repository_of(path.parent, pipeline) else pipeline
                yield Input((Path(argument) / path.relative_to(folder)).as_posix(), path, own, was_found=True)

    def _repository_of(self, folder: Path, pipeline: Pipeline) -> Path | None:
        return pipeline.files.remember(("repository", folder), lambda: repository_of(folder))

    def map(
        self,
        work: Callable[[Input, Document], T],
        inputs: Sequence[Input],
        *,
        with_sections: bool,
        always_waits: bool = False,
    ) -> list[T]:
        """In order. Work that waits for other processes gets threads; the rest would only contend in them."""
        threads = ThreadPoolExecutor(_THREADS)
        with terminal.progress(len(inputs)) as advance:

            def finish(item: Input, document: Document) -> T | Unreadable:
                result = _attempt(lambda: work(item, document))
                advance()
                return result

            def start(item: Input, document: Document | Unreadable) -> T | Unreadable | Future[T | Unreadable]:
                if isinstance(document, Unreadable):
                    return document
                is_quick = not always_waits and is_instant(document)
                return finish(item, document) if is_quick else threads.submit(finish, item, document)

            try:
                started = [_attempt(partial(start, *pair)) for pair in _prepared(inputs, with_sections)]
                results = [one.result() if isinstance(one, Future) else one for one in started]
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
        for item, result in zip(inputs, results, strict=True):
            if isinstance(result, Unreadable):
                self.fail(item.name, result)
        return [result for result in results if not isinstance(result, Unreadable)]


def _prepared(inputs: Sequence[Input], with_sections: bool) -> Iterator[tuple[Input, Document | Unreadable]]:
    for first in range(0, len(inputs), _BATCH_FILES):
        batch = inputs[first : first + _BATCH_FILES]
        documents = [_attempt(item.prepare) for item in batch]
        if not with_sections:  # With them, the total comes from their counts.
            # If this fails, each file is still counted by itself.
            _attempt(partial(count_together, [one for one in documents if isinstance(one, Document)]))
        yield from zip(batch, documents, strict=True)


def _attempt(work: Callable[[], T]) -> T | Unreadable:
    try:
        return work()
    except Unreadable as cause:
        return cause
    except Exception as error:
        log_failure("count failed", error)
        return Unreadable(f"token-lsp failed on this file ({type(error).__name__})")
