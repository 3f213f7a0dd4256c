"""Other people's checkpoints under the names of our networks, which are MMPose 0.x's.

Every tensor of a network must be found, and every tensor of a file must be used or be one of those
that are named here as having no place.
"""

import math
import re
from pathlib import Path

import torch
from torch import nn

from faunabench.bench.core import InputError
from faunabench.bench.runtime.checkpoints import load_strictly, read_checkpoint, tensors_in
from faunabench.bench.runtime.learning import DESIGN_KEY, read_design, read_metadata
from faunabench.methods.topdown.networks import PoseNetwork
from faunabench.methods.topdown.vit import Vit, resample_positions

Tensors = dict[str, torch.Tensor]

# The skeleton of AP-10K, APT-36K and APTv2, which their checkpoints do not state.
RELEASED_KEYPOINTS = (
    *("left_eye", "right_eye", "nose", "neck", "tail_root"),
    *("left_shoulder", "left_elbow", "left_front_paw"),
    *("right_shoulder", "right_elbow", "right_front_paw"),
    *("left_hip", "left_knee", "left_back_paw", "right_hip", "right_knee", "right_back_paw"),
)
RELEASED_FLIP_ORDER = (1, 0, 2, 3, 4, 8, 9, 10, 5, 6, 7, 14, 15, 16, 11, 12, 13)

# Applied in order, these turn the names of transformers' DINOv2 and of MAE into ViTPose's.
_VIT_RENAMES = (
    (r"^embeddings\.patch_embeddings\.projection", "patch_embed.proj"),
    (r"^embeddings\.position_embeddings", "pos_embed"),
    (r"^embeddings\.", ""),
    (r"^encoder\.layer", "blocks"),
    (r"^(layernorm|norm)\.", "last_norm."),
    (r"attention\.attention", "attn"),
    (r"attention\.output\.dense", "attn.proj"),
    (r"layer_scale(\d)\.lambda1", r"ls\1.gamma"),
)
# Classifiers, MAE's decoder, and the position bias that APTv2's HRFormers do without.
_ONLY_FOR_PRETRAINING = re.compile(
    r"(fc|head|classifier|incre_modules|downsamp_modules|final_layer|neck)\."
    r"|decoder_|.*(mask_token|relative_position_)"
)


def is_ours(path: Path) -> bool:
    """Whether `bench train` wrote it."""
    return path.suffix == ".safetensors" and DESIGN_KEY in read_metadata(path)


def load_released(network: PoseNetwork, path: Path) -> None:
    """Load a whole model that MMPose trained on APTv2 or AP-10K."""
    tensors, is_human = _read(path)
    if is_human:
        raise InputError(
            f"{path} was trained on COCO's human keypoints, which are 17 as well. "
            "It can only start a training, with --set training.start=FILE"
        )
    load_strictly(network, path, tensors)


def load_start(network: PoseNetwork, path: Path, *, head: bool) -> None:
    """Begin a training from a pre-trained backbone, or from a whole pose model.

    Args:
        head: Whether to keep the model's head too, which must be for the same keypoints.
    """
    tensors, is_human = _read(path)
    _load_backbone(network.backbone, path, tensors)
    if not head:
        return
    names = read_design(path).get("keypoints", ()) if is_ours(path) else RELEASED_KEYPOINTS
    if is_human or tuple(names) != network.design.keypoints:
        raise InputError(f"{path} is for other keypoints; use --set training.keep_head=false")
    load_strictly(network.keypoint_head, path, _under("keypoint_head.", tensors))


def load_backbone(backbone: nn.Module, path: Path) -> None:
    """Load a classifier's or a pose model's backbone, or MAE's or DINOv2's encoder."""
    _load_backbone(backbone, path, _read(path)[0])


def _read(path: Path) -> tuple[Tensors, bool]:
    """The tensors, and whether the config that MMPose stores beside them is for people."""
    content = read_checkpoint(path)
    tensors = {
        re.sub(r"^head\.(?=deconv|final)", "keypoint_head.", name.removeprefix("module.")): tensor
        for name, tensor in tensors_in(content, path).items()
    }
    meta = content.get("meta")
    config = str(meta.get("config") or meta.get("cfg")) if isinstance(meta, dict) else ""
    return tensors, bool(re.search(r"type=.(TopDown)?CocoDataset", config))


def _load_backbone(backbone: nn.Module, path: Path, tensors: Tensors) -> None:
    tensors = _under("backbone.", tensors) or tensors
    tensors = {k: v for k, v in tensors.items() if not _ONLY_FOR_PRETRAINING.match(k)}
    if isinstance(backbone, Vit):
        grid = None
        if is_ours(path) and (size := read_design(path).get("size")):
            grid = size[1] // backbone.shape.patch, size[0] // backbone.shape.patch
        tensors = _as_vitpose(tensors, backbone, grid)
    elif (last := getattr(backbone, "stage4", None)) is not None:
        # A classifier fuses all four branches at the end.
        spare = re.compile(rf"stage4\.{len(last) - 1}\.fuse_layers\.[123]\.")
        tensors = {name: each for name, each in tensors.items() if not spare.match(name)}
    load_strictly(backbone, path, tensors)


def _as_vitpose(tensors: Tensors, vit: Vit, grid: tuple[int, int] | None) -> Tensors:
    for pattern, replacement in _VIT_RENAMES:
        tensors = {re.sub(pattern, replacement, name): each for name, each in tensors.items()}
    for name in [name for name in tensors if ".attn.query." in name]:
        parts = [name.replace("query", part) for part in ("query", "key", "value")]
        if all(part in tensors for part in parts):
            tensors[name.replace("query", "qkv")] = torch.cat([tensors.pop(x) for x in parts])
    if vit.cls_token is None:
        tensors.pop("cls_token", None)
    if "pos_embed" in tensors:
        cells = tensors["pos_embed"].shape[1] - 1
        side = math.isqrt(cells)
        # Pre-training is on squares, and the released ViTPose on 16 rows of 12 patches.
        grid = grid or ((side, side) if side * side == cells else (16, cells // 16))
        tensors["pos_embed"] = resample_positions(tensors["pos_embed"].float(), grid, vit.grid)
    return tensors


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
