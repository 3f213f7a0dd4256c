"""One writer at a time in a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from faunabench.bench.core import InputError
from faunabench.bench.execution.track_file import writing
from faunabench.bench.runtime.files import remove_scratch
from faunabench.bench.workflows.run_folder import RunFolder

_LOCK = ".faunabench.lock"


@contextmanager
def occupying(folder: RunFolder) -> Iterator[None]:
    """Claim the folder for the block. The system frees it if the process is killed.

    Raises:
        InputError: If another process has it, or it cannot be written.
    """
    lock = FileLock(folder.path / _LOCK)
    with writing(folder.path):
        folder.path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            raise InputError(
                f"another run is writing {folder.path}; wait for it, or name another folder"
            ) from error
    try:
        with writing(folder.path):
            folder.claim()
        site = folder.page.parent
        for place in (folder.path, site, *site.glob("**/"), *folder.store.folder.glob("*/*/")):
            remove_scratch(place)
        yield
    finally:
        lock.release()
