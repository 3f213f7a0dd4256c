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


def install(requirement: object, folder: Path) -> Path:
    """Into a new environment that borrows this one's libraries, to save gigabytes."""
    venv.create(folder, with_pip=True)
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "--quiet", "--no-deps", requirement)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    where = run(python, "-c", "import faunabench.bench as b; print(b.__file__)", cwd=folder)
    assert Path(where.strip()).is_relative_to(folder), where
    run(folder / "bin" / "faunabench", "--help")
    return folder


def score(folder: Path, methods: str, clips: int) -> dict[str, float]:
    """Run the main job with the installation in this folder."""
    environment = os.environ | {"FAUNABENCH_CACHE": str(folder.parent / "cache")}
    command = folder / "bin" / "bench", "run", "--methods", methods, "--limit", clips
    print(run(*command, cwd=folder, env=environment))
    assert (folder / "results" / "site" / "plotly.min.js").is_file()
    rows = json.loads((folder / "results" / "summary.json").read_text())["rows"]
    # On so few clips, the best methods are within a processor's rounding at the looser threshold.
    return {x["method"]: x["metrics"]["pck@0.05box"]["value"] for x in rows if x["status"] == "ok"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        scores = score(install(build_wheel(scratch), scratch / "wheel"), "all", 8)
        assert scores.keys() >= {"static", "lucas-kanade", "dis-flow", "follow-fast"}, scores
        # The one place where the small presets are trained in full.
        assert scores["supervised-dinov2"] > scores["match-dinov2"], scores
        assert scores["follow-trained"] > scores["follow"], scores
        scores = score(install(f"git+{ROOT.as_uri()}", scratch / "git"), "static,dis-flow", 1)
        assert scores["dis-flow"] > scores["static"], scores
