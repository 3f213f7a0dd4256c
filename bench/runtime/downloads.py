"""Resumable downloads, and unpacking that stays inside its folder."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from faunabench.bench.core import InputError
from faunabench.bench.runtime.files import atomic_path, taking_turns
from faunabench.bench.runtime.progress import Progress

_BLOCK_BYTES = 2**20
_TIMEOUT_SECONDS = 60


def download(url: str, destination: Path, progress: Progress) -> None:
    """Fetch a file unless it is there, continuing an earlier attempt where the server allows."""
    if not destination.is_file():
        with taking_turns(destination, progress):
            if not destination.is_file():
                _download(url, destination, progress)


def _download(url: str, destination: Path, progress: Progress) -> None:
    partial = destination.with_name(destination.name + ".partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    try:
        _fetch(url, partial, progress)
    except (OSError, HTTPException) as error:
        if (
            isinstance(error, HTTPError)
            and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        ):
            partial.unlink(missing_ok=True)
        raise InputError(
            f"could not download {url}: {error}. Run the command again to continue, "
            f"or save that file as {destination} first."
        ) from error
    partial.replace(destination)


def _fetch(url: str, partial: Path, progress: Progress) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    request = Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
        mode = "ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb"
        with partial.open(mode) as file, progress.stage(partial.stem, response.length) as advance:
            while block := response.read(_BLOCK_BYTES):
                file.write(block)
                advance(len(block))
        # Reading in blocks ends quietly when the connection drops.
        if response.length:
            raise IncompleteRead(b"", response.length)


def unpack(archive: Path, folder: Path, prefixes: Sequence[str], flat: bool = False) -> None:
    """Extract the plain files of a zip or tar archive whose names start with any of the prefixes.

    With `flat`, a file's name is taken without its folders.
    """
    found = False
    try:
        for member, source in _members(archive):
            name = PurePosixPath(member).name if flat else member.removeprefix("./")
            if not name.startswith(tuple(prefixes)):
                continue
            found = True
            target = (folder / name).resolve()
            if not target.is_relative_to(folder.resolve()):
                raise InputError(f"{archive}: {member} points outside the folder")
            if not target.exists():
                with atomic_path(target) as scratch, scratch.open("wb") as sink:
                    shutil.copyfileobj(source, sink)
    except (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError) as error:
        raise InputError(f"{archive} is damaged ({error}). Delete it and try again.") from error
    if not found:
        raise InputError(f"{archive} does not hold the expected files")


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file's name and content. Links and devices are passed over."""
    if ".tar" in archive.suffixes:
        with tarfile.open(archive) as tar:
            for entry in tar:
                if entry.isfile() and (source := tar.extractfile(entry)):
                    yield entry.name, source
    else:
        with zipfile.ZipFile(archive) as content:
            for member in content.infolist():
                if not member.is_dir():
                    with content.open(member) as source:
                        yield member.filename, source
