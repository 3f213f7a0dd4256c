"""Making an environment, from published packages, for a method that cannot share ours."""

import os
import shutil
import subprocess
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.core.records import Environment
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.files import cache_folder
from faunabench.bench.runtime.progress import Progress

_MANAGERS = ("micromamba", "mamba", "conda")
_LINES_OF_A_FAILURE = 8


def make_environment(name: str, packages: Environment, progress: Progress) -> Path:
    """The interpreter of an environment in the cache, which is built unless it is complete."""
    version = digest_values(packages.conda, packages.pip, packages.pip_without_dependencies)[:8]
    folder = cache_folder().absolute() / "environments" / f"{name}-{version}"
    python = folder / ("python.exe" if os.name == "nt" else "bin/python")
    receipt = folder / ".complete"
    if receipt.exists() and python.exists():
        return python
    manager = next(filter(None, map(shutil.which, _MANAGERS)), None)
    if manager is None:
        raise InputError(
            f"making an environment for {name} needs one of {', '.join(_MANAGERS)} on PATH. "
            "Install one, or name an interpreter that has it with --python."
        )
    progress.note(
        f"Making an environment for {name} in {folder} (about {packages.gigabytes:g} GB)."
    )
    # Such environments cannot be moved, so an unfinished one is replaced where it lies.
    shutil.rmtree(folder, ignore_errors=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    pip = [str(python), "-I", "-m", "pip", "install", "--disable-pip-version-check"]
    steps = [
        ([manager, "create", "--yes", "--prefix", str(folder), *channel], packages.conda),
        (pip, packages.pip),
        ([*pip, "--no-deps"], packages.pip_without_dependencies),
    ]
    with progress.stage("Installing", len(steps)) as advance:
        for command, names in steps:
            if names:
                _install(command, names)
            advance(1)
    receipt.touch()
    return python


def _install(command: list[str], names: tuple[str, ...]) -> None:
    result = subprocess.run(
        [*command, *names],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if result.returncode:
        ending = "\n".join(result.stdout.strip().splitlines()[-_LINES_OF_A_FAILURE:])
        raise InputError(f"could not install {' '.join(names)}:\n{ending}")
