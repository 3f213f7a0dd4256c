import torch
from lookalike import Network, follow

from tapnet.torch.tapir_model import square_greys


class TAPNext(Network):
    def __init__(self, image_size):
        super().__init__()
        assert image_size == (256, 256)

    def forward(self, video, query_points=None, state=None):
        queries, seen = state or (query_points, [])
        self.insist(video, queries)
        seen = seen + square_greys(video)
        starts, points = queries[0, :, 0].numpy(), queries[0, :, [2, 1]].numpy() - 0.5
        tracks = follow(seen, starts, points, backwards=False)[None, -video.shape[1] :]
        return tracks.flip(-1) + 0.5, None, torch.ones_like(tracks[..., :1]), (queries, seen)
