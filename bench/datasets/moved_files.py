"""Finding the videos and images that labels name, after they were moved or copied."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from faunabench.bench.datasets.finder import path_parts
from faunabench.bench.formats.tables import folded
from faunabench.bench.formats.video_facts import VIDEO_SUFFIXES

_DEPTH, _MOST_FOLDERS = 4, 2000
_FOLDERS_ABOVE = 4


def files_below(root: Path) -> Iterator[tuple[str, str]]:
    """Each file's folder and name, within bounds that keep a home folder from taking minutes."""
    for folder, inside, names in islice(os.walk(root), _MOST_FOLDERS):
        deeper = len(Path(folder).parts) - len(root.parts) < _DEPTH
        inside[:] = sorted(name for name in inside if deeper and not name.startswith("."))
        yield from ((folder, name) for name in sorted(names) if not name.startswith("."))


class Surroundings:
    """The files around some labels. None is ever taken for being the only one."""

    def __init__(self, home: Path) -> None:
        self._home = home.resolve()

    @cached_property
    def _by_stem(self) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        for folder, name in files_below(self._home):
            found.setdefault(folded(name.rpartition(".")[0]), []).append((folder, name))
        return found

    def videos_named(self, stem: str) -> list[Path]:
        """Those below the labels' folder, whatever their suffix."""
        files = (Path(*each) for each in self._by_stem.get(folded(stem), ()))
        return [path for path in files if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()]

    def find(self, stored: str) -> list[Path]:
        """The files that share most of a stored path's end, which is at least its name."""
        if not (parts := path_parts(stored)):
            return []
        below = (Path(*each) for each in self._by_stem.get(folded(Path(parts[-1]).stem), ()))
        # Merely looking at `\\host\share` makes Windows sign in to that host.
        remote = stored.replace("\\", "/").startswith("//")
        places = [*below, *[self._home / stored] * (not remote)]
        if not any(":" in part for part in parts[1:]):
            # A path that was relative to a folder above. There, a name alone is not enough.
            ends = [parts[start:] for start in range(":" in parts[0], len(parts) - 1)]
            above = (self._home, *self._home.parents[:_FOLDERS_ABOVE])
            places += [folder.joinpath(*end) for folder in above for end in ends]
        shared = {path: _shared_end(stored, path) for path in places if os.path.isfile(path)}  # noqa: PTH113, as it raises nothing
        most = max([1, *shared.values()])
        return list({path.resolve(): path for path in shared if shared[path] == most}.values())

    def find_each(self, stored: Sequence[str]) -> list[list[Path]]:
        """Likewise, but a file that two paths lead to goes to the one that fits it better."""
        found = {name: self.find(name) for name in stored}
        claims: dict[Path, list[int]] = {}
        for name, paths in found.items():
            for path in paths:
                claims.setdefault(path.resolve(), []).append(_shared_end(name, path))

        def is_its_own(name: str, path: Path) -> bool:
            return sum(claim >= _shared_end(name, path) for claim in claims[path.resolve()]) == 1

        return [[path for path in found[name] if is_its_own(name, path)] for name in stored]


def _shared_end(stored: str, path: Path) -> int:
    """How many of the last names in two paths are the same."""
    pairs = zip(reversed(path_parts(stored)), reversed(path.parts), strict=False)
    return sum(1 for _ in takewhile(lambda pair: folded(pair[0]) == folded(pair[1]), pairs))
