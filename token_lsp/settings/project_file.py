"""Finds and reads the nearest `token-lsp.toml`, or `[tool.token-lsp]` in `pyproject.toml`."""

from functools import lru_cache
from pathlib import Path

from token_lsp.files import Files, Unreadable
from token_lsp.settings.layers import Layer, Origin, Problem, read_layer
from token_lsp.text import TooLarge, printable

FILE_NAMES = ("token-lsp.toml", "pyproject.toml")


def find_project_file(folder: Path, files: Files) -> Layer | None:
    return files.remember(("project", folder), lambda: _find(folder, files))


def _find(folder: Path, files: Files) -> Layer | None:
    for name in FILE_NAMES:
        path = folder / name
        if files.kind(path) == "missing":
            continue
        origin = Origin("project", printable(files.shown(path)), folder)
        try:
            # The project file may be above the workspace, but a link must not lead from it to elsewhere.
            real = files.real_path(str(path))
            if real.parent != files.real_path(str(folder)) and not files.locate(folder, name):
                raise Unreadable("a link that leaves the workspace")
            layer = _parse(files.read(real), name, origin)
        except (Unreadable, TooLarge) as error:
            layer = _broken(origin, str(error)) if name == FILE_NAMES[0] else None
        if layer:
            return layer
    return None if folder == folder.parent else find_project_file(folder.parent, files)


@lru_cache(maxsize=64)
def _parse(text: str, name: str, origin: Origin) -> Layer | None:
    if name == "pyproject.toml" and "token-lsp" not in text:
        return None
    import tomllib

    try:
        raw = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return _broken(origin, f"not valid TOML: {printable(str(error), 200)}")
    tools = raw.get("tool")
    if isinstance(tools, dict) and isinstance(tools.get("token-lsp"), dict):
        return read_layer(tools["token-lsp"], "project", origin)
    return None if name == "pyproject.toml" else read_layer(raw, "project", origin)


def _broken(origin: Origin, cause: str) -> Layer:
    return Layer(origin, problems=[Problem("", f"The file is ignored: {cause.rstrip('.')}.")])
