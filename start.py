"""Set up `.venv` in this checkout if need be, then run the tests or any `bench` command.

python start.py run --methods all
python start.py test [pytest's arguments]
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the checkout, unless the same requirements, or the tests', were installed before."""
    constraints = ROOT / ("constraints-test.txt" if extras else "constraints.txt")
    files = [ROOT / "pyproject.toml", *sorted(ROOT.glob("constraints*.txt"))]
    version = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    receipt = ENVIRONMENT / f"installed{extras}-{version}"
    if receipt.exists() or (ENVIRONMENT / f"installed[dev]-{version}").exists():
        return
    if not (PYTHON.exists() and PYTHON.with_stem("pip").exists()):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "-c", constraints.name, "-e", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    receipt.touch()


def main(arguments: list[str]) -> int:
    """Return the exit status of the command."""
    if sys.version_info < (3, 11):
        sys.exit("faunabench needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[dev]")
        options = arguments[1:] or ["-n", "2", "--dist", "loadfile", "--no-loadscope-reorder"]
        # Torch's idle threads would otherwise spin on the core that the other process needs.
        environment = {"OMP_WAIT_POLICY": "PASSIVE"} if not arguments[1:] else {}
        command = [PYTHON, "-m", "pytest", *options]
        return subprocess.call(command, cwd=ROOT, env=os.environ | environment)
    install("")
    signal.signal(signal.SIGINT, lambda *_: None)  # The command hears Ctrl-C itself.
    return subprocess.call([PYTHON, "-P", "-m", "faunabench", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
