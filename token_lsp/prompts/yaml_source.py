"""YAML that is safe to load, and that remembers where each key is."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from token_lsp.lazy import cached_property
from token_lsp.text import MAX_DOCUMENT_BYTES, TooLarge, printable

MAX_DEPTH = 64
_TOO_DEEP = f"The YAML nests deeper than the limit of {MAX_DEPTH} levels."
_NODE_SIZE = 16  # What one value weighs against the limit on expanded size, beside its text.

KeyPath = Sequence[str | int]

_TOP_KEY = re.compile(r"^(?=[\w\"'])", re.MULTILINE)
_KEY_AND_REST = re.compile(r"([\w.-]+)[ \t]*:(.*)")


class Entry(NamedTuple):
    written: Any  # A scalar as it was typed, a list of those, `{}` for a mapping, or None.
    line: int
    column: int  # Of the key.
    value_start: tuple[int, int]  # Lines and columns.
    value_end: tuple[int, int]


@dataclass(frozen=True)
class Yaml:
    source: str
    values: dict[Any, Any]
    root: Any = None
    error: tuple[int, str] | None = None  # Why a strict parser would refuse it.
    _indexes: dict[Any, dict[str, tuple[Any, Any]]] = field(default_factory=dict)

    def keys(self, *path: str | int) -> list[str]:
        node = self._nodes(path)[1]
        return [key.value for key, _ in node.value if key.id == "scalar"] if node and node.id == "mapping" else []

    def entry(self, *path: str | int) -> Entry | None:
        """Keys match in any letter case."""
        key, node = self._nodes(path)
        if node is None:
            return None
        start, end = self._place(node.start_mark), self._place(node.end_mark)
        return Entry(_written(node), *self._place(key.start_mark), start, end)

    def _nodes(self, path: KeyPath) -> tuple[Any, Any]:
        key = node = self.root
        for step in path:
            if node is not None and node.id == "sequence" and isinstance(step, int):
                key = node = node.value[step] if step < len(node.value) else None
            elif node is not None and node.id == "mapping":
                key, node = self._pairs(node).get(str(step).lower(), (None, None))
            else:
                return None, None
        return key, node

    def _pairs(self, mapping: Any) -> dict[str, tuple[Any, Any]]:
        if mapping not in self._indexes:
            self._indexes[mapping] = {pair[0].value.lower(): pair for pair in mapping.value if pair[0].id == "scalar"}
        return self._indexes[mapping]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.source))]

    def _place(self, mark: Any) -> tuple[int, int]:
        # Not the mark's own line: YAML also ends lines at U+0085, U+2028 and U+2029, and editors do not.
        line = bisect_right(self._line_starts, mark.index) - 1
        return line, mark.index - self._line_starts[line]


def _written(node: Any) -> object:
    if node.id == "sequence":
        return [item.value if item.id == "scalar" else {} for item in node.value]
    return {} if node.id == "mapping" else None if node.tag.endswith(":null") else node.value


class _Invalid(Exception):
    pass


@lru_cache(maxsize=16)
def parse(source: str) -> Yaml:
    """Hosts accept front matter that is not valid YAML, so a broken key costs only itself."""
    try:
        return _strictly(source)
    except _Invalid as invalid:
        line, problem = invalid.args
    repaired = "".join(map(_repaired, _TOP_KEY.split(source)))
    try:
        found = _strictly(repaired)
    except _Invalid:
        found = Yaml(source, {})
    return Yaml(found.source, found.values, found.root, (min(line, source.count("\n")), printable(problem, 120)))


def _repaired(block: str) -> str:
    """A top-level key and its value. If they are broken, the value is the rest of the key's line."""
    try:
        _strictly(block)
    except _Invalid:
        found = _KEY_AND_REST.match(block)
        line = f"{found[1]}: {json.dumps(found[2].strip())}" if found else ""
        return line + "\n" * block.count("\n")
    return block


def _strictly(source: str) -> Yaml:
    import yaml

    loader_type = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        if "*" in source or sum(map(source.count, "[{-:?")) > MAX_DEPTH:  # Most front matter has no room for trouble.
            _check_limits(yaml.parse(source, loader_type))
        loader = loader_type(source)
        root = loader.get_single_node()
        values = {} if root is None else loader.construct_document(root)
    except TooLarge:
        raise
    except Exception as error:  # Constructors raise all sorts, for a date such as 2026-13-45.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a bad value"
        if "nesting depth" in problem:  # The C parser reads ahead, and can meet its own limit first.
            raise TooLarge(_TOO_DEEP) from None
        raise _Invalid(mark.line if mark else 0, problem) from None
    if not isinstance(values, dict):
        raise _Invalid(0, "expected keys with values")
    return Yaml(source, values, root)


def _check_limits(events: Any) -> None:
    """On the events, before anything is built: the C loader would overflow its stack."""
    sizes: dict[str, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    size = 0
    for event in events:
        kind = type(event).__name__
        if kind in ("MappingStartEvent", "SequenceStartEvent"):
            open_nodes.append((event.anchor, size))
            size += _NODE_SIZE
            if event.anchor:
                sizes[event.anchor] = MAX_DOCUMENT_BYTES + 1  # An alias inside it never stops expanding.
            if len(open_nodes) > MAX_DEPTH:
                raise TooLarge(_TOO_DEEP)
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            anchor, before = open_nodes.pop()
            sizes[anchor or ""] = size - before
        elif kind == "ScalarEvent":
            sizes[event.anchor or ""] = len(event.value) + _NODE_SIZE
            size += len(event.value) + _NODE_SIZE
        elif kind == "AliasEvent":
            size += sizes.get(event.anchor, 0)
        if size > MAX_DOCUMENT_BYTES:
            raise TooLarge("The YAML, with its aliases expanded, is larger than the limit of 16 MiB.")
