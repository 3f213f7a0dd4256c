import torch
from lookalike import Network, follow, greys

torch.manual_seed(0)


class _Predictor(torch.nn.Module):
    interp_shape = (384, 512)

    def __init__(self, checkpoint):
        super().__init__()
        assert checkpoint is None, "upstream's own loading may run code"
        self.model = Network()

    def _answer(self, pictures, queries, backwards):
        tracks = follow(pictures, queries[0, :, 0].numpy(), queries[0, :, 1:].numpy(), backwards)
        return tracks[None], torch.ones(tracks.shape[:2], dtype=torch.bool)[None]


class CoTrackerPredictor(_Predictor):
    def __init__(self, checkpoint, offline, window_len):
        super().__init__(checkpoint)
        assert (offline, window_len) == (True, 60)

    def forward(self, video, queries, backward_tracking=False):
        self.model.insist(video, queries)
        return self._answer(greys(video.permute(0, 1, 3, 4, 2)), queries, backward_tracking)


class CoTrackerOnlinePredictor(_Predictor):
    def __init__(self, checkpoint, window_len):
        super().__init__(checkpoint)
        assert window_len == 16
        self.step = 8

    def forward(self, video_chunk, is_first_step=False, queries=None):
        if is_first_step:
            self.queries, self.seen, self.start = queries, [], 0
            return None, None
        self.model.insist(video_chunk, self.queries)
        pictures = greys(video_chunk.permute(0, 1, 3, 4, 2))
        assert len(pictures) <= 16
        assert not self.start or (len(self.seen) == self.start + 8 and len(pictures) > 8)
        assert all((a == b).all() for a, b in zip(self.seen[self.start :], pictures, strict=False))
        self.seen[self.start :] = pictures
        self.start += self.step
        return self._answer(self.seen, self.queries, backwards=False)
