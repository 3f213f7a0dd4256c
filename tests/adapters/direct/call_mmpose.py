from pathlib import Path

import mmpose
import numpy as np
import torch
from exchange import BOXES, CHECKPOINT, METHOD, PICTURES, finish
from mmpose.apis import inference_topdown, init_model

NETWORKS = {
    "mmpose-simplebaseline-r50": "td-hm_res50",
    "mmpose-simplebaseline-r101": "td-hm_res101",
    "mmpose-hrnet-w32": "td-hm_hrnet-w32",
    "mmpose-hrnet-w48": "td-hm_hrnet-w48",
    "mmpose-rtmpose-m": "rtmpose-m",
}
configs = Path(mmpose.__file__).parent / ".mim" / "configs"
if METHOD == "hrformer":
    (config,) = configs.rglob("td-hm_hrformer-small_*_coco-256x192.py")
else:
    (config,) = configs.rglob(f"{NETWORKS[METHOD]}_*_ap10k-256x256.py")

untrained = init_model(str(config), None, device="cpu")
# Without statistics of its own, batch normalisation lets the picture fade out of a random network.
for module in untrained.modules():
    if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
        module.train().momentum = 1.0
width, height = untrained.cfg.codec.input_size
untrained.head(untrained.extract_feat(torch.randn(2, 3, height, width)))
tensors = untrained.state_dict()
if METHOD.startswith("mmpose-") and "rtmpose" not in METHOD:
    # The published heatmap checkpoints date from MMPose 0.x, which had another name for the head.
    tensors = {f"keypoint_{k}" if k.startswith("head.") else k: v for k, v in tensors.items()}
torch.save({"state_dict": tensors, "meta": {"dataset_meta": untrained.dataset_meta}}, CHECKPOINT)

model = init_model(str(config), str(CHECKPOINT), device="cpu")
found = [
    inference_topdown(model, picture[..., ::-1].copy(), boxes.astype(np.float32), "xyxy")
    for picture, boxes in zip(PICTURES, BOXES, strict=True)
]
points = [[each.pred_instances.keypoints[0] for each in frame] for frame in found]
scores = [[each.pred_instances.keypoint_scores[0] for each in frame] for frame in found]
finish(np.reshape(points, (len(found), -1, 2)), np.reshape(scores, (len(found), -1)) >= 0.3)
