"""A benchmark and leaderboard for promptable animal pose tracking.

Names are imported on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from faunabench.bench.core import *  # noqa: F403
    from faunabench.bench.formats.prompt_csv import read_prompt as read_prompt
    from faunabench.bench.media.sources import open_frames as open_frames
    from faunabench.bench.runtime.devices import Compute as Compute
    from faunabench.bench.runtime.progress import Progress as Progress
    from faunabench.bench.workflows.check import check as check
    from faunabench.bench.workflows.compare import compare as compare
    from faunabench.bench.workflows.data import get_dataset as get_dataset
    from faunabench.bench.workflows.data import list_datasets as list_datasets
    from faunabench.bench.workflows.data_check import check_dataset as check_dataset
    from faunabench.bench.workflows.export import export_dataset as export_dataset
    from faunabench.bench.workflows.methods import list_methods as list_methods
    from faunabench.bench.workflows.new_adapter import new_adapter as new_adapter
    from faunabench.bench.workflows.prompt import prompt_page as prompt_page
    from faunabench.bench.workflows.report import report as report
    from faunabench.bench.workflows.run import run as run
    from faunabench.bench.workflows.setup import forget as forget
    from faunabench.bench.workflows.setup import setup as setup
    from faunabench.bench.workflows.stream import stream as stream
    from faunabench.bench.workflows.submit import submit as submit
    from faunabench.bench.workflows.suite import run_suite as run_suite
    from faunabench.bench.workflows.track import track as track
    from faunabench.bench.workflows.track_videos import track_videos as track_videos
    from faunabench.bench.workflows.train import train as train

_EXPORTS = {
    "core": (
        *("Boxes", "Frames", "Prompt", "Task", "Tracker", "Tracks", "Transform", "shrink_to_fit"),
        *("InputError", "MethodUnavailableError", "TrackerError"),
    ),
    "formats.prompt_csv": ("read_prompt",),
    "media.sources": ("open_frames",),
    "runtime.devices": ("Compute",),
    "runtime.progress": ("Progress",),
    "workflows.check": ("check",),
    "workflows.compare": ("compare",),
    "workflows.data": ("get_dataset", "list_datasets"),
    "workflows.data_check": ("check_dataset",),
    "workflows.export": ("export_dataset",),
    "workflows.methods": ("list_methods",),
    "workflows.new_adapter": ("new_adapter",),
    "workflows.prompt": ("prompt_page",),
    "workflows.report": ("report",),
    "workflows.run": ("run",),
    "workflows.setup": ("forget", "setup"),
    "workflows.stream": ("stream",),
    "workflows.submit": ("submit",),
    "workflows.suite": ("run_suite",),
    "workflows.track": ("track",),
    "workflows.track_videos": ("track_videos",),
    "workflows.train": ("train",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'faunabench' has no attribute '{name}'")
    return getattr(import_module(f"faunabench.bench.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
