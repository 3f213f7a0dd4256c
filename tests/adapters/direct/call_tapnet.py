import numpy as np
import torch
from exchange import CHECKPOINT, MARKS, METHOD, PICTURES, REFERENCE, SQUARES, both_ways, finish

# Upstream's rasters run from 0 to the width, so a pixel's centre is at a half.
TO_256 = 256 / np.array(PICTURES.shape[2:0:-1])


def as_video(pictures):
    return torch.from_numpy(pictures)[None].float() / 255 * 2 - 1


def queries_on(frame):
    return torch.tensor([[[frame, y, x] for x, y in (MARKS + 0.5) * TO_256]]).float()


def tapir_answer(tracks, occlusion, distance):
    visible = (1 - occlusion.sigmoid()) * (1 - distance.sigmoid()) > 0.5
    return tracks[0].numpy().swapaxes(0, 1) / TO_256 - 0.5, visible[0].numpy().T


def causal(pictures):
    video, queries = as_video(pictures), queries_on(0)
    grids = model.get_feature_grids(video[:, :1], False)
    features = model.get_query_features(video[:, :1], False, queries, grids)
    state = model.construct_initial_causal_state(len(MARKS), len(features.resolutions) - 1)
    answers = []
    for frame in video.split(1, dim=1):
        grids = model.get_feature_grids(frame, False)
        found = model.estimate_trajectories(
            (256, 256), False, grids, features, None, 64, state, True
        )
        state = found["causal_context"]
        answers.append(tapir_answer(*(found[name][-1] for name in OUTPUTS)))
    return [np.concatenate(parts) for parts in zip(*answers, strict=True)]


def tapnext(pictures):
    video = as_video(pictures)
    steps = [model(video=video[:, :1], query_points=queries_on(0))]
    for frame in video[:, 1:].split(1, dim=1):
        steps.append(model(video=frame, state=steps[-1][3]))
    tracks, logits = (torch.cat([step[part] for step in steps], 1)[0].numpy() for part in (0, 2))
    return tracks[..., ::-1] / TO_256 - 0.5, logits[..., 0] > 0


OUTPUTS = "tracks", "occlusion", "expected_dist"
if METHOD == "tapnext":
    from tapnet.tapnext import tapnext_torch_utils as conversion
    from tapnet.tapnext.tapnext_torch import TAPNext

    model = TAPNext(image_size=(256, 256)).eval()
    # Upstream leaves the recurrent blocks uninitialised. At these sizes they pass the prompt on.
    for name, parameter in model.named_parameters():
        if "ssm_block" in name:
            parameter.normal_(0, 0.5 if "conv_1d.w" in name else 0.04)
    model.coordinate_head[-1].weight *= 8
    np.savez(CHECKPOINT, **conversion.convert_pytorch_model_to_jax_checkpoint(model))
    finish(*both_ways(tapnext, SQUARES))
else:
    from tapnet.torch.tapir_model import TAPIR

    options = {
        "tapir": {"pyramid_level": 0, "extra_convs": False},
        "bootstapir": {"pyramid_level": 1},
        "bootstapir-causal": {"pyramid_level": 1, "use_casual_conv": True},
    }
    model = TAPIR(**options[METHOD]).eval()
    torch.save(model.state_dict(), CHECKPOINT)
    if METHOD == "bootstapir-causal":
        finish(*both_ways(causal, SQUARES))
    else:
        found = model(as_video(SQUARES), queries_on(REFERENCE))
        finish(*tapir_answer(*(found[name] for name in OUTPUTS)))
