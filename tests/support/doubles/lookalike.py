"""Shared by the doubles here. Each insists on upstream's calling convention, keeps its traps, and
tracks by optical flow, so that an adapter's mistakes show on a clip of known motion.
"""

import cv2
import numpy as np
import torch


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(2))
        self.bias = torch.nn.Parameter(torch.zeros(1))

    def insist(self, *tensors):
        assert self.weight.all(), "the weights were never loaded"
        assert not self.training
        assert not torch.is_grad_enabled()
        assert all(each.dtype == torch.float32 and len(each) == 1 for each in tensors)


def greys(video):
    """From (1, T, height, width, 3), 0 to 255."""
    assert video.shape[-1] == 3
    assert video.min() >= 0
    assert 2 < video.max() < 255.5
    return list(video[0].mean(-1).round().byte().numpy())


def step(before, after, points):
    points = np.array(points, np.float32)
    return cv2.calcOpticalFlowPyrLK(before, after, points, None, winSize=(25, 25))[0]


def follow(pictures, starts, points, backwards=True):
    """(T, N, 2). Without `backwards`, a point stands still until its frame."""
    tracks = np.stack([np.array(points, np.float32)] * len(pictures))
    for frame in range(1, len(pictures)):
        moved = step(pictures[frame - 1], pictures[frame], tracks[frame - 1])
        tracks[frame, starts < frame] = moved[starts < frame]
    for frame in reversed(range(len(pictures) - 1) if backwards else []):
        moved = step(pictures[frame + 1], pictures[frame], tracks[frame + 1])
        tracks[frame, starts > frame] = moved[starts > frame]
    return torch.from_numpy(tracks)
