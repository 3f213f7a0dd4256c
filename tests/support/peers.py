"""Upstream's real code with seeded random weights, found through environment variables."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest

from faunabench import Boxes, Prompt, Task, open_frames
from support.media import sliding_texture

DIRECT = Path(__file__).resolve().parents[1] / "adapters" / "direct"
MARKS = np.array([[61, 40], [131, 97], [30, 101], [170, 22]])


@dataclass(frozen=True)
class Peer:
    """`source` and `python` name the variables, less FAUNABENCH_TEST_, that locate it."""

    script: str
    source: str | None
    python: str | None = None
    frames: int = 5
    reference: int = 2
    size: tuple[int, int] = (352, 272)


PEERS = {
    "cotracker3": Peer("cotracker", "COTRACKER"),
    # Two windows forwards, and less than one back.
    "cotracker3-online": Peer("cotracker", "COTRACKER", frames=20),
    "tapir": Peer("tapnet", "TAPNET"),
    "bootstapir": Peer("tapnet", "TAPNET"),
    "bootstapir-causal": Peer("tapnet", "TAPNET"),
    "tapnext": Peer("tapnet", "TAPNET", "TORCHVISION_PYTHON", frames=3, reference=1),
    "alltracker": Peer("alltracker", "ALLTRACKER", "TORCHVISION_PYTHON", size=(200, 136)),
}
ESTIMATOR = Peer("mmpose", None, "MMPOSE_PYTHON", frames=3, reference=1)


def located(peer):
    """The checkout and the interpreter, as `bench setup` takes them. Skips without them."""
    found = {}
    for option in ("source", "python"):
        if name := getattr(peer, option):
            found[option] = os.environ.get(f"FAUNABENCH_TEST_{name}")
            if not found[option]:
                pytest.skip(f"needs upstream in FAUNABENCH_TEST_{name}")
    return found


def call_directly(name, peer, folder, keypoints=()):
    """Returns a task, upstream's own answers to it, and the checkpoint that it made them with."""
    paths = located(peer)
    pictures = sliding_texture(peer.frames, peer.size, (3, -2))
    corners = np.array([[20, 30, 180, 150], [140, 60, 300, 250.0]])
    corners = corners + 3 * np.arange(peer.frames)[:, None, None]
    clip = {"pictures": pictures, "marks": MARKS, "reference": peer.reference, "boxes": corners}
    squares = [cv2.resize(each, (256, 256), interpolation=cv2.INTER_AREA) for each in pictures]
    np.savez(folder / "clip.npz", **clip, squares=squares)
    subprocess.run(
        [paths.get("python", sys.executable), DIRECT / f"call_{peer.script}.py", name, folder],
        env=os.environ | {"PYTHONPATH": paths.get("source", "")},
        check=True,
    )
    names = keypoints or ("p", "q")
    prompt = Prompt([peer.reference], np.resize(MARKS, (1, 2, len(names), 2)), ("a", "b"), names)
    task = Task(open_frames(pictures), prompt, boxes=Boxes("file", corners) if keypoints else None)
    return task, dict(np.load(folder / "expected.npz")), next(folder.glob("random.*"))
