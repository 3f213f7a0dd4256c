import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from lookalike import Network


def init_model(config, checkpoint, device):
    assert checkpoint is None, "upstream's own loading is not strict"
    model = Network().eval()
    model.dataset_meta = {"keypoint_id2name": dict(enumerate(json.loads(Path(config).read_text())))}
    return model


def inference_topdown(model, img, bboxes, bbox_format):
    """Keypoint k lies k pixels right of the box's corner. Its score is how blue the picture is."""
    assert model.weight.all()
    assert (img.dtype, bbox_format) == (np.uint8, "xyxy")
    assert len(bboxes)
    assert (bboxes[:, 2:] > bboxes[:, :2]).all()
    offsets = np.arange(len(model.dataset_meta["keypoint_id2name"]))[None, :, None] * [1, 0]
    scores = np.full(offsets.shape[:2], img[..., 0].mean() / 255)
    return [
        SimpleNamespace(
            pred_instances=SimpleNamespace(keypoints=box[:2] + offsets, keypoint_scores=scores)
        )
        for box in bboxes
    ]
