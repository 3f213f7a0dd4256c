"""A digest of the code behind a module, found without running that code."""

import ast
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from faunabench.bench.runtime.digests import digest_files, digest_values


def source_file(module: str) -> Path | None:
    """The source of `package.module` or of `path/to/file.py`, if it exists."""
    if module.endswith(".py"):
        return Path(module) if Path(module).is_file() else None
    try:
        spec = find_spec(module)
    except ImportError:
        return None
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


def digest_source(*modules: str) -> str:
    """Digest the modules and all that they import from faunabench, their packages or beside them.

    Comments and layout do not count.
    """
    packages = {"faunabench"} | {name.split(".")[0] for name in modules if not name.endswith(".py")}
    pending = [file for file in map(source_file, modules) if file]
    digests: dict[Path, str] = {}
    while pending:
        file = pending.pop().resolve()
        if file not in digests:
            digests[file], imports = _parse(file.read_bytes())
            for level, name in imports:
                pending.extend(_imported_files(file, level, name, packages))
    return digest_values(sorted(digests.values()))


def digest_folders(folders: Iterable[Path]) -> str:
    """Digest the bytes of all Python files below the folders, less any environment among them."""
    files: list[Path] = []
    for folder in folders:
        for parent, below, names in os.walk(folder):
            below[:] = sorted(set(below) - {".git", "site-packages"})
            files += [Path(parent, name) for name in sorted(names) if name.endswith(".py")]
    return digest_files(filter(Path.is_file, files))


@lru_cache(maxsize=1024)
def _parse(source: bytes) -> tuple[str, tuple[tuple[int, str], ...]]:
    tree = ast.parse(source)
    return digest_values(ast.dump(tree)), tuple(_imports(tree))


def _imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Yield the number of leading dots and the dotted name of all that is imported at run time."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield node.level, ".".join(filter(None, (node.module, alias.name)))
    elif not (isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")):
        for child in ast.iter_child_nodes(node):
            yield from _imports(child)


def _imported_files(importer: Path, level: int, name: str, packages: set[str]) -> Iterator[Path]:
    parts = name.split(".")
    for count in range(1, len(parts) + 1):
        if (level, parts[:count]) == (0, ["faunabench"]):
            continue  # It only names the public API, and imports none of it.
        if level == 0 and parts[0] in packages:
            file = source_file(".".join(parts[:count]))
        else:
            stem = importer.parents[max(level - 1, 0)].joinpath(*parts[:count])
            candidates = (stem / "__init__.py", stem.with_suffix(".py"))
            file = next((path for path in candidates if path.is_file()), None)
        if file:
            yield file
            # Looking further inside a plain module would import it.
            if file.name != "__init__.py":
                return
