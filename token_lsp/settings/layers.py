"""Reads one source of settings into a layer, and looks values up through a stack of layers."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from token_lsp.settings import values
from token_lsp.settings.globs import Globs
from token_lsp.settings.schema import BY_SPELLING, DEFAULTS, HOST_LIMITS, Place, spelling
from token_lsp.text import printable, quoted


@dataclass(frozen=True)
class Origin:
    source: str  # As in the JSON's `modelSource`.
    label: str  # As in a sentence: "set in {label}".
    folder: Path | None = None  # What relative paths and globs start from.

    @property
    def is_users_own(self) -> bool:
        """Whether the user chose the value. Files in a workspace are only data."""
        return self.source in ("editor", "flag")


class Problem(NamedTuple):
    key: str
    message: str


@dataclass
class Layer:
    origin: Origin
    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)  # Where front matter has each key.
    problems: list[Problem] = field(default_factory=list)
    names_a_deployment: bool = False  # Its `model` is whatever its owner chose to call it.

    def excludes(self, path: Path) -> bool:
        return "exclude" in self.values and self.values["exclude"].match(self.origin.folder, path)

    def entries_for(self, path: Path | None) -> list["Layer"]:
        """The `[[files]]` entries that match."""
        entries = self.values.get("files", ()) if path else ()
        return [entry for globs, entry in entries if globs.match(self.origin.folder, path)]


def read_layer(raw: Mapping[Any, object], place: Place, origin: Origin) -> Layer:
    """A bad key becomes a problem, and the other keys still apply."""
    layer = Layer(origin)
    for key, value in raw.items():
        setting = BY_SPELLING.get(spelling(key))
        if setting is None:
            known = [s.name for s in BY_SPELLING.values() if place in s.places]
            layer.problems.append(Problem(str(key), _unknown("setting", key, known)))
        elif place not in setting.places:
            layer.problems.append(Problem(setting.name, f"`{setting.name}` cannot be set here."))
        elif value is not None and value != "":  # Editors send these for "not set".
            try:
                read = _TABLES.get(setting.name)
                layer.values[setting.name] = read(value, layer) if read else setting.read and setting.read(value)
            except ValueError as error:
                layer.problems.append(_bad_value(setting.name, value, error))
    return layer


def _unknown(what: str, key: object, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(str(key)[:80], list(known), n=1)
    return f"Unknown {what} {quoted(key)}." + "".join(f" Did you mean `{name}`?" for name in nearest)


def _bad_value(key: str, value: object, error: ValueError) -> Problem:
    shown = "" if isinstance(value, list | dict) else f" {quoted(value)}"
    return Problem(key, f"Bad `{printable(key, 80)}`{shown}: {error}.")


def _table(value: object, layer: Layer, read: Callable[[str, object], object]) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ValueError("expected a table")
    table = {}
    for key, entry in value.items():
        try:
            table[str(key).lower()] = read(str(key), entry)
        except ValueError as error:
            layer.problems.append(_bad_value(str(key), entry, error))
    return table


def _nested(raw: object, place: Place, parent: Layer) -> Layer:
    if not isinstance(raw, dict):
        raise ValueError("expected a table")
    layer = read_layer(raw, place, parent.origin)
    parent.problems += layer.problems
    layer.problems = []
    return layer


def _read_files(value: object, layer: Layer) -> list[tuple[Globs, Layer]]:
    if not isinstance(value, list):
        raise ValueError("expected a list of entries, written [[files]]")
    entries = []
    for raw in value:
        try:
            if not isinstance(raw, dict) or "glob" not in raw:
                raise ValueError("each entry needs a `glob`")
            entry = _nested({key: item for key, item in raw.items() if key != "glob"}, "files", layer)
            entry.origin = replace(layer.origin, source="files", label=f"[[files]] of {layer.origin.label}")
            entries.append((Globs(values.names(raw["glob"])), entry))
        except ValueError as error:
            layer.problems.append(_bad_value("files", value, error))
    return entries


def _read_limits(value: object, layer: Layer) -> dict[str, int | None]:
    names = {spelling(name): name for name in HOST_LIMITS}

    def read(key: str, entry: object) -> object:
        if spelling(key) not in names:
            raise ValueError(_unknown("limit", key, HOST_LIMITS).rstrip("."))
        return values.limit(entry)

    table: dict[str, Any] = _table(value, layer, read)
    return {names[spelling(key)]: entry for key, entry in table.items()}


_TABLES: dict[str, Callable[[object, Layer], object]] = {
    "aliases": lambda value, layer: _table(value, layer, lambda _, entry: values.name(entry)),
    "exclude": lambda value, _: Globs(values.names(value)),
    "files": _read_files,
    "limits": _read_limits,
    "models": lambda value, layer: _table(value, layer, lambda _, entry: _nested(entry, "model", layer)),
}


@dataclass(frozen=True)
class Settings:
    layers: tuple[Layer, ...]  # Later beats earlier.

    def layer_of(self, name: str) -> Layer | None:
        return next((layer for layer in reversed(self.layers) if name in layer.values), None)

    def __getitem__(self, name: str) -> Any:
        layer = self.layer_of(name)
        return layer.values[name] if layer else DEFAULTS.get(name)

    def table(self, name: str) -> dict[str, Any]:
        return {key: entry for layer in self.layers for key, entry in layer.values.get(name, {}).items()}

    def host_limit(self, name: str) -> int | None:
        limit: int | None = self.table("limits").get(name, HOST_LIMITS[name])
        return limit
