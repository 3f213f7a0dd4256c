"""Resumable downloads, and unpacking that stays inside its folder."""

import shutil
import zipfile
from collections.abc import Sequence
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from faunabench.bench.core import InputError
from faunabench.bench.runtime.files import atomic_path
from faunabench.bench.runtime.progress import Progress

_BLOCK_BYTES = 2**20
_TIMEOUT_SECONDS = 60


def download(url: str, destination: Path, progress: Progress) -> None:
    """Fetch a file unless it is there, continuing an earlier attempt where the server allows."""
    if destination.is_file():
        return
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


def unpack(archive: Path, folder: Path, prefixes: Sequence[str]) -> None:
    """Extract the files of a zip archive whose names start with any of the prefixes."""
    try:
        with zipfile.ZipFile(archive) as content:
            members = [
                member
                for member in content.infolist()
                if member.filename.startswith(tuple(prefixes)) and not member.is_dir()
            ]
            if not members:
                raise InputError(f"{archive} does not hold the expected files")
            for member in members:
                target = (folder / member.filename).resolve()
                if not target.is_relative_to(folder.resolve()):
                    raise InputError(f"{archive}: {member.filename} points outside the folder")
                if not target.exists():
                    with (
                        content.open(member) as source,
                        atomic_path(target) as scratch,
                        scratch.open("wb") as sink,
                    ):
                        shutil.copyfileobj(source, sink)
    except zipfile.BadZipFile as error:
        raise InputError(f"{archive} is damaged ({error}). Delete it and try again.") from error
