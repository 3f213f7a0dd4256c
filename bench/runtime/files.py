"""The cache folder, and writes that leave either the old file or the whole new one."""

import json
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from faunabench.bench.core import InputError
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.progress import Progress


def cache_folder() -> Path:
    """Where weights, datasets and other things that can be had again are kept."""
    chosen = os.environ.get("FAUNABENCH_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("faunabench")


def settings_folder() -> Path:
    """Where the user's choices are kept: apart from the cache, unless they chose that folder."""
    chosen = os.environ.get("FAUNABENCH_CACHE")
    return cache_folder() if chosen else platformdirs.user_config_path("faunabench")


@contextmanager
def atomic_path(destination: Path) -> Iterator[Path]:
    """Give a scratch path for a file or folder, and move it to `destination` on success."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    scratch = destination.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        yield scratch
        scratch.replace(destination)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        else:
            scratch.unlink(missing_ok=True)


def remove_scratch(folder: Path) -> None:
    """Delete the files that `atomic_path` left when it was killed. Nobody may be writing there."""
    for path in folder.glob(f".{'[0-9a-f]' * 12}.partial"):
        if path.is_file():
            path.unlink()


@contextmanager
def taking_turns(target: Path, progress: Progress) -> Iterator[None]:
    """Wait until no other process that shares the cache is in such a block for this path."""
    from filelock import FileLock, Timeout

    lock = FileLock(cache_folder() / "locks" / digest_values(str(target.resolve())))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.note(f"Waiting for another run, which is making {target}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def check_writable(folder: Path) -> None:
    """Fail now, rather than after hours of work, if files cannot be made in the folder."""
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    """Write strict JSON atomically."""
    write_text(path, json.dumps(content, indent=1, allow_nan=False) + "\n")


def file_name(text: str) -> str:
    """A name that is safe on every file system, and distinct for distinct texts."""
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", text)
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,47}", text) and not reserved:
        return text
    readable = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:36]
    return f"{readable}~{digest_values(text)[:8]}"
