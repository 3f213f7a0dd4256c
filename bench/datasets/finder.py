"""Finding the pictures that labels name, by listing folders and opening none of them."""

import os
from collections.abc import Callable
from pathlib import Path

from faunabench.bench.formats.tables import folded

Parts = tuple[str, ...]


def path_parts(name: str) -> Parts:
    """The folders and file of a path that was written on any system."""
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))


class Finder:
    """Looks only below its root, since a name can match nothing but an entry of a folder there.

    An exact spelling wins over one that `key` makes equal.
    """

    def __init__(self, root: Path, key: Callable[[str], str] = folded) -> None:
        self.root, self._key = root, key
        self._folders: dict[Parts, tuple[Path, set[str]]] = {(): (root, _entries(root))}
        self._alike: dict[Path, dict[str, str]] = {}

    def find(self, parts: Parts) -> Path | None:
        """The file or folder at this path from the root, if there is one."""
        if not parts:
            return None
        folder, names = self._folder(parts[:-1])
        if parts[-1] in names:
            return folder / parts[-1]
        if not names:
            return None
        if folder not in self._alike:
            self._alike[folder] = {self._key(name): name for name in sorted(names)}
        name = self._alike[folder].get(self._key(parts[-1]))
        return folder / name if name else None

    def _folder(self, parts: Parts) -> tuple[Path, set[str]]:
        if parts not in self._folders:
            path = self.find(parts)
            self._folders[parts] = (path, _entries(path)) if path else (self.root, set())
        return self._folders[parts]


def _entries(folder: Path) -> set[str]:
    try:
        return set(os.listdir(folder))  # noqa: PTH208, as a Path for each name is ten times slower
    except (FileNotFoundError, NotADirectoryError):
        return set()
