"""Shared by the scripts here, which call upstream as its demos do and import nothing of ours.

Each is run as `python SCRIPT METHOD FOLDER`. It reads FOLDER/clip.npz, saves seeded random weights
in the published checkpoint's layout, and writes what upstream answers with them.
"""

import sys
from pathlib import Path

import numpy as np
import torch

METHOD, FOLDER = sys.argv[1], Path(sys.argv[2])
CHECKPOINT = FOLDER / ("random.npz" if METHOD == "tapnext" else "random.pth")
with np.load(FOLDER / "clip.npz") as clip:
    PICTURES, MARKS, BOXES = clip["pictures"], clip["marks"], clip["boxes"]
    # At 256×256. Upstream leaves resizing to a video library, so the filter is the caller's choice.
    SQUARES = clip["squares"]
    REFERENCE = int(clip["reference"])
torch.set_grad_enabled(False)
torch.manual_seed(0)


def both_ways(track, pictures=PICTURES):
    """Join a forward-only call from the reference onwards with one that goes back from it."""
    later, earlier = track(pictures[REFERENCE:]), track(pictures[REFERENCE::-1].copy())
    return [np.concatenate([back[:0:-1], on]) for back, on in zip(earlier, later, strict=True)]


def finish(points, visible):
    """(T, N, 2) x and y in the clip's pixels, and (T, N)."""
    np.savez(FOLDER / "expected.npz", points=points, visible=visible)
