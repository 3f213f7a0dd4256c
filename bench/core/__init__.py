"""The types that trackers and the harness share. Needs only numpy and Python 3.10."""

from typing import TYPE_CHECKING, Any

from faunabench.bench.core.errors import InputError, MethodUnavailableError, TrackerError

if TYPE_CHECKING:
    from faunabench.bench.core.frames import Frames
    from faunabench.bench.core.prompt import Prompt
    from faunabench.bench.core.tracker import Boxes, Task, Tracker
    from faunabench.bench.core.tracks import Tracks
    from faunabench.bench.core.transform import Size, Transform, shrink_to_fit

__all__ = [
    "Boxes",
    "Frames",
    "InputError",
    "MethodUnavailableError",
    "Prompt",
    "Size",
    "Task",
    "Tracker",
    "TrackerError",
    "Tracks",
    "Transform",
    "shrink_to_fit",
]


def __getattr__(name: str) -> Any:
    """Import numpy only for the types that need it: it would be a third of `bench methods`."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    # Import statements, unlike `import_module`, are followed by the digest of a method's code.
    from faunabench.bench.core import frames, prompt, tracker, tracks, transform

    modules = frames, prompt, tracker, tracks, transform
    return next(vars(module)[name] for module in modules if name in vars(module))
