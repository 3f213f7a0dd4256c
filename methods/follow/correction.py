"""`follow-trained`'s learned term in the score of each cell for each keypoint.

One small network serves every keypoint, and sees the others only through sums and maxima, so it
does not depend on their number or order. Its last layer starts at zero.
"""

import torch
from torch import nn
from torch.nn import functional

from faunabench.methods.follow.cues import CUE_COUNT, Cues
from faunabench.methods.layers import zeroed

_SCALE = 0.1  # from the network's output to cosine similarity


class Correction(nn.Module):
    """Weighs the cues, together with a learned similarity of the features."""

    def __init__(self, channels: int, rank: int, width: int) -> None:
        super().__init__()
        self.metric = nn.Linear(channels, rank, bias=False)
        # Its output is normalised, so large weights only make it learn, and overfit, more slowly.
        nn.init.orthogonal_(self.metric.weight, gain=10)
        self.hidden = nn.Linear(CUE_COUNT + 1, width)
        self.output = zeroed(nn.Linear(width, 1, bias=False))
        self.direct = zeroed(nn.Linear(CUE_COUNT + 1, 1, bias=False))

    def forward(self, cues: Cues) -> torch.Tensor:
        """(N, K) to add to the scores."""
        cells, keypoints = (
            functional.normalize(self.metric(each), dim=1)
            for each in (cues.features, cues.descriptors)
        )
        inputs = torch.cat([cues.table, 2 * (cells @ keypoints.T)[..., None]], dim=-1)
        return _SCALE * (self.output(self.hidden(inputs).relu()) + self.direct(inputs))[..., 0]
