import numpy as np
import torch
from cotracker.predictor import CoTrackerOnlinePredictor, CoTrackerPredictor
from exchange import CHECKPOINT, MARKS, METHOD, PICTURES, REFERENCE, both_ways, finish


def as_video(pictures):
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2)[None].float()


def queries_on(frame):
    return torch.tensor([[[frame, x, y] for x, y in MARKS]]).float()


def online(pictures):
    """As online_demo.py: a call on every eighth frame, the first only to start, and one after."""
    seen, started = [], False
    for number, picture in enumerate(pictures):
        if number and number % model.step == 0:
            model(as_video(seen[-2 * model.step :]), not started, queries_on(0))
            started = True
        seen.append(picture)
    if not started:
        model(as_video(seen), True, queries_on(0))
    tracks, visible = model(as_video(seen[-(number % model.step) - model.step - 1 :]))
    return tracks[0].numpy(), visible[0].numpy()


kind = CoTrackerPredictor if METHOD == "cotracker3" else CoTrackerOnlinePredictor
torch.save(kind(checkpoint=None).model.state_dict(), CHECKPOINT)
model = kind(checkpoint=str(CHECKPOINT))
if METHOD == "cotracker3":
    found = model(as_video(PICTURES), queries=queries_on(REFERENCE), backward_tracking=True)
    finish(*(each[0].numpy() for each in found))
else:
    finish(*both_ways(online))
