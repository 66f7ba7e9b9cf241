"""Follows a prompt's includes by its host's rule, within the workspace and the limits."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from token_lsp.diagnostics import Diagnostic
from token_lsp.files import Unreadable
from token_lsp.lazy import cached_property
from token_lsp.prompts.layout import Found, Layout
from token_lsp.prompts.prompt import Include, Passage, Source
from token_lsp.text import MAX_DOCUMENT_BYTES, TooLarge, printable, quoted

INLINE_CODE = r"``[^\n]{1,300}?``|`[^`\n]{1,300}`"
# `@path` at the start of a word. A backslash keeps a space in it.
AT_PATH = re.compile(INLINE_CODE + r"|@(?<!\S@)(?P<path>(?:\\ |[^\s`]){1,400})")

_MOST_FILES = 10_000
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|webp|bmp|ico|pdf|mp[34]|wav|zip)$", re.IGNORECASE)


def as_typed(written: str) -> list[str]:
    """The path may end a sentence, or name a part of the file."""
    path = written.replace("\\ ", " ").partition("#")[0]
    return [path, path.rstrip(".,;:!?)]}'\"*")]


def is_clearly_a_file(written: str) -> bool:
    """Unlike `@someone` or `@scope/package`."""
    path = as_typed(written)[1]
    return path.startswith(("./", "../", "~/")) or path.lower().endswith(".md")


@dataclass(frozen=True)
class IncludeRule:
    pattern: re.Pattern[str]  # Its last named group that matched is the path.
    depth: int
    spellings: Callable[[str], list[str]] = as_typed
    folders: Callable[[Path, Path], Iterable[Path]] = lambda file, root: [file.parent]
    needs: Callable[[str], bool] = lambda written: False  # Whether a missing file is a mistake.
    follows: Callable[[Path], bool] = lambda path: True  # Whether the host reads that file's includes too.
    content: Callable[[Source, Path, str], str] = lambda source, path, text: text
    in_code: bool = False
    repeats: bool = False  # A file is sent each time it is named, not once.
    are_links: bool = False  # Links to folders and back to earlier files are normal.


@dataclass(eq=False)
class Node:
    path: Path
    layout: Layout
    children: list[tuple[Found, "Node"]] = field(default_factory=list)

    @cached_property
    def size(self) -> int:
        return len(self.layout.text.encode()) + sum(child.size + 1 for _, child in self.children)

    @cached_property
    def texts(self) -> Counter[Layout]:
        texts = Counter([self.layout])
        for _, child in self.children:
            texts.update(child.texts)
        return texts


def path_in(found: Found) -> str:
    return found.match[found.match.lastgroup or 0]


def expansion_too_large() -> TooLarge:
    return TooLarge("With its includes and templates expanded, the prompt is larger than the limit of 16 MiB.")


class Walk:
    """The tree of files that one passage includes."""

    def __init__(self, source: Source, passage: Passage, rule: IncludeRule) -> None:
        self.problems: list[Diagnostic] = []
        self.missing: list[str] = []
        self.nodes: dict[tuple[Path, int], Node] = {}
        self._source, self._passage, self._rule = source, passage, rule
        self._line = self._bytes = 0
        self.root = Node(source.path or Path(), passage.layout)
        if source.path and source.files.root:
            self._workspace = source.files.root
            self._visit(self.root, [source.files.real_path(str(source.path))])
            if self.root.children and self.root.size > MAX_DOCUMENT_BYTES:
                raise expansion_too_large()
        self.problems = list(dict.fromkeys(self.problems))

    def includes(self, *, spliced: bool = False) -> list[Include]:
        return [
            Include(node.path, path_in(found), self._passage.lines.source(found.line), node.texts, spliced)
            for found, node in self.root.children
        ]

    def edges(self) -> Iterator[tuple[Found, Node]]:
        for node in (self.root, *self.nodes.values()):
            yield from node.children

    def _visit(self, node: Node, trail: list[Path]) -> None:
        for found in node.layout.find(self._rule.pattern, in_code=self._rule.in_code):
            if node is self.root:
                self._line = self._passage.lines.source(found.line)
            written = path_in(found)
            path, problem = self._source.files.remember(
                ("include", id(self._rule), node.path, written),
                lambda: self._locate(node.path, written),  # noqa: B023
            )
            if path:
                path, problem = self._admit(path, trail)
            elif not problem or problem == "does not exist":
                self.missing.append(written)
            if path:
                try:
                    node.children.append((found, self._open(path, trail)))
                except Unreadable as cause:
                    problem = f"cannot be read: {cause}"
            if problem:
                within = "" if node is self.root else f" in {printable(self._source.files.shown(node.path))}"
                message = f"The include {quoted(written)}{within} {problem}, so it is not counted."
                self.problems.append(Diagnostic("include", "warning", self._line, message))

    def _locate(self, including: Path, written: str) -> tuple[Path | None, str | None]:
        """The file, or what is wrong. Neither means that this is ordinary text."""
        files, rule = self._source.files, self._rule
        problem = "does not exist" if rule.needs(written) else None
        for name in dict.fromkeys(rule.spellings(written)):
            if not name.strip("./") or _MEDIA.search(name):
                continue
            for folder in rule.folders(including, self._workspace):
                path = files.locate(folder, name)
                if path is None:
                    is_local = not name.startswith(("//", "\\\\"))
                    if rule.needs(written) or (is_local and os.path.isfile(folder / os.path.expanduser(name))):
                        problem = "is outside the workspace (`allow-paths` can let it in)"
                elif (kind := files.kind(path)) == "file":
                    return path, None
                elif kind == "special" or (kind == "folder" and rule.needs(written)):
                    problem = "is not a regular file"
        return None, problem

    def _admit(self, path: Path, trail: list[Path]) -> tuple[Path | None, str | None]:
        if path in trail:
            return None, None if self._rule.are_links else "makes a cycle"
        if (path, 0) in self.nodes:
            return None, None
        if len(trail) > self._rule.depth:
            return None, f"is deeper than the limit of {self._rule.depth} levels"
        return path, None

    def _open(self, path: Path, trail: list[Path]) -> Node:
        # Sharing nodes keeps a file that doubles at each level from taking twice the time at each.
        key = (path, len(trail) * self._rule.repeats)
        if key not in self.nodes:
            text = self._rule.content(self._source, path, self._source.files.read(path))
            self._bytes += len(text)
            if self._bytes > MAX_DOCUMENT_BYTES:
                raise expansion_too_large()
            if len(self.nodes) >= _MOST_FILES:
                raise TooLarge(f"The prompt includes more than the limit of {_MOST_FILES:,} files.")
            node = self.nodes[key] = Node(path, self._source.layouts.of(path, text))
            if self._rule.follows(path):
                self._visit(node, [*trail, path])
            if node.size > MAX_DOCUMENT_BYTES:
                raise expansion_too_large()
        return self.nodes[key]
