"""A trainable method that is small enough to test the harness with: it learns one velocity."""

import json
import os
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from faunabench import Tracks
from faunabench.bench.runtime.learning import Outcome


def write_drifter(folder, tracker="Drifter", needs=None, **training):
    """Its record. `training` overrides fields of that."""
    preset = {"epochs": 4, "batch": 4, "learning_rate": 0.3, "example_ms": 1000}
    fields = {"learner": f"{__file__}:Learner", "unasked": True, "presets": {"small": preset}}
    path = Path(folder) / "drifter.yaml"
    path.write_text(
        json.dumps(
            {"loader": f"{__file__}:{tracker}", "needs": needs or {}, "training": fields | training}
        )
    )
    return str(path)


class Drifter:
    def __init__(self, checkpoint):
        self.velocity = load_file(checkpoint)["velocity"].numpy()

    def track(self, task):
        starts, points = task.prompt.queries()
        steps = (task.wanted_frames[:, None] - starts)[..., None]
        yield task.prompt.answer(task.wanted_frames, points + steps * self.velocity)


class Centred(Drifter):
    def track(self, task):
        corners = task.boxes.corners[task.wanted_frames, :, None]
        tracks = Tracks.unanswered(task.wanted_frames, *task.prompt.shape)
        tracks.points[:] = (corners[..., :2] + corners[..., 2:]) / 2 + self.velocity
        yield tracks


class Steps:
    def __init__(self, moves):
        self.moves = moves

    def __len__(self):
        return len(self.moves)

    def batch(self, indices, random):
        noise = random.normal(0, 0.1, (len(indices), 2)) if random else 0
        return torch.tensor(self.moves[indices] + noise, dtype=torch.float32)


class Learner:
    calls = 0

    def cache_megabytes(self, lessons):
        return len(lessons)

    def examples(self, lessons, advance, *, training):
        moves = [np.diff(x.points, axis=0)[x.visible[1:] & x.visible[:-1]][::9] for x in lessons]
        return Steps(np.concatenate([np.empty((0, 2)), *moves]))

    def build(self, lessons):
        return torch.nn.ParameterDict({"velocity": torch.randn(2)}), {
            "keypoints": lessons[0].keypoints
        }

    def loss(self, model, batch):
        self.calls += model.training
        if str(self.calls) == os.environ.get("DRIFTER_DIES_AT"):
            raise KeyboardInterrupt
        guesses = torch.nn.functional.dropout(
            model["velocity"].expand_as(batch), 0.1, model.training
        )
        errors = (guesses - batch).norm(dim=1)
        return Outcome(errors.mean(), float((-errors / 5).exp().sum().detach()), len(batch))
