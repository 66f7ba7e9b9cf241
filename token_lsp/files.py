"""Every read that a prompt or a project file asks for goes through here, and stays in the workspace."""

import os
import stat
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, Protocol, TypeVar, cast

from token_lsp.text import MAX_DOCUMENT_BYTES, NotText, decode, document_too_large, normalize

MAX_REMEMBERED = 100_000

T = TypeVar("T")
Kind = Literal["file", "folder", "special", "missing"]
Signature = tuple[int, ...] | None


class Unreadable(Exception):
    """A file that cannot be read. The message is the cause, without the file's name."""


class Buffer(Protocol):
    """The text of a document that is open in the editor. A new edit makes a new one."""

    @property
    def text(self) -> str: ...


def read_file(path: Path) -> str:
    """The decoded text of a regular file. Anything else is never opened: a pipe would block."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file")
        if status.st_size > MAX_DOCUMENT_BYTES:
            raise document_too_large()
        return decode(path.read_bytes())
    except OSError as error:
        raise Unreadable((error.strerror or "cannot be read").lower()) from None
    except NotText as error:
        raise Unreadable(str(error)) from None


def signature(path: str | Path) -> Signature:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode, status.st_ino)
    return (status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def repository_of(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)


class Files:
    """A view of the workspace that remembers what it saw, and so can tell when it is out of date."""

    def __init__(
        self,
        root: Path | None,
        allowed: Iterable[Path] = (),
        buffers: Callable[[], Mapping[Path, Buffer]] = dict,
    ) -> None:
        self.root = root
        self._allowed = [Path(os.path.realpath(folder)) for folder in (*filter(None, [root]), *allowed)]
        self._buffers = buffers
        self._on_disk: dict[str, Signature] = {}
        self._in_editor: dict[Path, Buffer | None] = {}
        self._remembered: dict[tuple[object, ...], object] = {}

    def afresh(self) -> "Files":
        """Another view of the same workspace. What is read through it does not make this one stale."""
        return Files(self.root, self._allowed, self._buffers)

    def remember(self, key: tuple[object, ...], find: Callable[[], T]) -> T:
        """The result of `find`, which may only depend on `key` and on what it reads through this view."""
        if key not in self._remembered:
            self._remembered[key] = find()
        return cast(T, self._remembered[key])

    def is_stale(self) -> bool:
        buffers = self._buffers()
        has_edits = any(buffers.get(path) is not seen for path, seen in list(self._in_editor.items()))
        return has_edits or any(signature(path) != seen for path, seen in list(self._on_disk.items()))

    def is_full(self) -> bool:
        """Each half-typed file name leaves an entry, so a view is not kept for ever."""
        return len(self._remembered) > MAX_REMEMBERED

    def has_read(self, path: Path) -> bool:
        return path in self._in_editor

    def locate(self, folder: Path, written: str) -> Path | None:
        """The real path that `written` names from `folder`, or None if that is outside the workspace."""
        return self.remember(("locate", folder, written), lambda: self._locate(folder, written))

    def _locate(self, folder: Path, written: str) -> Path | None:
        # On Windows, merely resolving a network path would contact that host.
        if "\0" in written or written.startswith(("//", "\\\\")):
            return None
        named = os.path.join(folder, os.path.expanduser(written))
        try:
            path = self.real_path(named)
        except ValueError:
            return None
        if not any(path.is_relative_to(allowed) for allowed in self._allowed):
            return None
        self.watch(named)  # A link may later point somewhere else.
        return path

    def real_path(self, path: str) -> Path:
        return Path(os.path.realpath(path))

    def watch(self, path: str | Path) -> Signature:
        name = os.fspath(path)
        if name not in self._on_disk:
            self._on_disk[name] = signature(name)
        return self._on_disk[name]

    def kind(self, path: Path) -> Kind:
        if self._buffer(path):
            return "file"
        seen = self.watch(path)
        if seen is None:
            return "missing"
        return "file" if stat.S_ISREG(seen[0]) else "folder" if stat.S_ISDIR(seen[0]) else "special"

    def read(self, path: Path) -> str:
        """The normalized text, unsaved changes included. Raises `Unreadable` or `TooLarge`."""
        return self.remember(("read", path), lambda: normalize(self._read(path)))

    def _read(self, path: Path) -> str:
        if buffer := self._buffer(path):
            return buffer.text
        self.watch(path)
        return read_file(path)

    def _buffer(self, path: Path) -> Buffer | None:
        if path not in self._in_editor:
            self._in_editor[path] = self._buffers().get(path)
        return self._in_editor[path]

    def folders_down_to(self, folder: Path) -> list[Path]:
        """From the workspace's root. Empty if the folder is not in it."""
        return [p for p in reversed((folder, *folder.parents)) if self.root and p.is_relative_to(self.root)]

    def shown(self, path: Path) -> str:
        """A path as people know it: from the workspace's root."""
        roots = [self.root, self._allowed[0]] if self.root else []
        inside = next((root for root in roots if path.is_relative_to(root)), None)
        return (path.relative_to(inside) if inside else path).as_posix()
