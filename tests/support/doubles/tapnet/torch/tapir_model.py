from types import SimpleNamespace

import torch
from lookalike import Network, follow, greys, step


def square_greys(video):
    assert video.shape[2:] == (256, 256, 3)
    assert -1 <= video.min() < 0
    return greys((video + 1) * 127.5)


def _outputs(tracks):
    """From (T, N, 2). The logits make a chance of being visible of 0.88 × 0.73."""
    logits = torch.ones(1, *tracks.shape[1::-1])
    tracks = tracks.transpose(0, 1)[None] + 0.5
    return {"tracks": tracks, "occlusion": -2 * logits, "expected_dist": -logits}


class TAPIR(Network):
    def __init__(self, pyramid_level, extra_convs, softmax_temperature, use_casual_conv=False):
        super().__init__()
        assert (pyramid_level, extra_convs) in ((0, False), (1, True))
        self.causal = use_casual_conv

    def forward(self, video, query_points):
        self.insist(video, query_points)
        assert not self.causal
        self.asked = query_points
        starts, points = query_points[0, :, 0], query_points[0, :, [2, 1]] - 0.5
        return _outputs(follow(square_greys(video), starts.numpy(), points.numpy()))

    def get_feature_grids(self, video, is_training):
        self.insist(video)
        (picture,) = square_greys(video)
        return picture

    def get_query_features(self, video, is_training, query_points, feature_grids):
        assert self.causal
        assert not query_points[..., 0].any()
        points = query_points[0, :, [2, 1]].numpy() - 0.5
        return SimpleNamespace(resolutions=[256, 256], first=(feature_grids, points))

    def construct_initial_causal_state(self, num_points, num_resolutions):
        return [{"block": torch.zeros(1, num_points)}] * 4 * num_resolutions

    def estimate_trajectories(self, video_size, feature_grids, query_features, **options):
        context = options.pop("causal_context")
        assert len(context) == 4
        fixed = {"query_points_in_video": None, "query_chunk_size": 64, "get_causal_context": True}
        assert options == {"is_training": False, **fixed}
        before, points = context[0].get("latest", query_features.first)
        points = step(before, feature_grids, points)
        last = _outputs(torch.from_numpy(points)[None])
        rounds = {name: [0 * value, value] for name, value in last.items()}
        return rounds | {"causal_context": [{"latest": (feature_grids, points)}] * 4}
