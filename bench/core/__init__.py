"""The types that trackers and the harness share. Needs only numpy and Python 3.10."""

from faunabench.bench.core.errors import InputError, MethodUnavailableError, TrackerError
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
