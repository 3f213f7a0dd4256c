"""Install from a wheel and from a git URL, away from the checkout, and run the main job."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("bench", "methods", "adapters", "reports", "configs")


def run(*command: object, **options: object) -> str:
    """Run a command that must succeed, and return what it printed."""
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def build_wheel(scratch: Path) -> Path:
    """Build through an sdist from a clone without symlinks, as a Windows user's would be."""
    clone = scratch / "clone"
    run("git", "clone", "--quiet", "--config", "core.symlinks=false", ROOT, clone)
    run(sys.executable, "-m", "build", "--outdir", scratch, clone, stderr=subprocess.STDOUT)
    (wheel,) = scratch.glob("*.whl")
    tracked = run("git", "ls-files", *FOLDERS, cwd=clone).splitlines()
    missing = {f"faunabench/{name}" for name in tracked} - set(zipfile.ZipFile(wheel).namelist())
    assert not missing, f"not in the wheel: {sorted(missing)}"
    return wheel


def run_main_job(requirement: object, folder: Path, cache: Path, clips: int) -> None:
    """Install into a new environment that borrows this one's libraries, to save gigabytes."""
    venv.create(folder, with_pip=True)
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "--quiet", "--no-deps", requirement)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    where = run(python, "-c", "import faunabench.bench as b; print(b.__file__)", cwd=folder)
    assert Path(where.strip()).is_relative_to(folder), where

    environment = os.environ | {"FAUNABENCH_CACHE": str(cache)}
    run(folder / "bin" / "faunabench", "--help")
    command = folder / "bin" / "bench", "run", "--methods", "all", "--limit", clips
    print(run(*command, cwd=folder, env=environment))
    rows = json.loads((folder / "results" / "summary.json").read_text())["rows"]
    scores = {x["method"]: x["metrics"]["pck@0.1box"]["value"] for x in rows if x["status"] == "ok"}
    assert scores.keys() >= {"static", "lucas-kanade", "dis-flow", "follow-fast"}, scores
    # The one place where the small presets are trained in full.
    assert scores["supervised-dinov2"] > scores["match-dinov2"], scores
    assert clips == 1 or scores["follow-trained"] > scores["follow"], scores
    assert (folder / "results" / "site" / "plotly.min.js").is_file()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        run_main_job(build_wheel(scratch), scratch / "wheel", scratch / "cache", 6)
        run_main_job(f"git+{ROOT.as_uri()}", scratch / "git", scratch / "cache", 1)
