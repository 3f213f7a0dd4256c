"""The top-down pipeline, and its networks against those released with APTv2."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from faunabench import Compute, InputError, Prompt, Task, open_frames
from faunabench.bench.core import Boxes
from faunabench.bench.datasets.clips import read_skeleton
from faunabench.bench.runtime.learning import Lesson
from faunabench.bench.runtime.pretrained import pretrained_checkpoints
from faunabench.bench.tracking.discovery import find_method, known_methods
from faunabench.methods.backbones.dinov2 import Dinov2
from faunabench.methods.topdown import checkpoints
from faunabench.methods.topdown.checkpoints import RELEASED_FLIP_ORDER, RELEASED_KEYPOINTS
from faunabench.methods.topdown.crops import Window
from faunabench.methods.topdown.estimator import Estimator, TopDown, in_given_boxes
from faunabench.methods.topdown.examples import Augmentation, PoseExamples
from faunabench.methods.topdown.heatmaps import decode, draw
from faunabench.methods.topdown.learner import PoseLearner
from faunabench.methods.topdown.networks import PoseDesign, PoseNetwork, normalised
from faunabench.methods.topdown.vit import Vit, VitShape
from support.topdown import BOX, PICTURE, fill_by_name

# For each model of APTv2 @ 77076ad (the ViT is ViTPose's @ c050ed2) under MMCV 1.5: a digest of its
# tensors' names and shapes, and its own test pipeline's answer for BOX after `fill_by_name`.
UPSTREAM = json.loads(Path(__file__).with_name("topdown_upstream.json").read_text())
ALIGNMENTS = ["classic", "udp", "centres"]


def design_of(method, **changes):
    settings = {k: v for k, v in find_method(method).settings.items() if k != "flip_test"}
    skeleton = {"keypoints": RELEASED_KEYPOINTS, "flip_order": RELEASED_FLIP_ORDER}
    return PoseDesign(**settings | skeleton | changes)


def stills(pictures, boxes, names):
    animals = tuple("abc"[: boxes.shape[1]])
    prompt = Prompt([], np.zeros((0, len(animals), len(names), 2)), animals, names)
    return Task(open_frames(pictures), prompt, boxes=Boxes("truth", boxes))


@pytest.mark.parametrize("method", UPSTREAM)
def test_every_tensor_has_upstreams_name_and_shape(method):
    with torch.device("meta"):
        tensors = PoseNetwork(design_of(method)).state_dict()
    listed = repr(sorted((name, tuple(each.shape)) for name, each in tensors.items()))
    assert hashlib.sha256(listed.encode()).hexdigest()[:16] == UPSTREAM[method]["tensors"]


@pytest.mark.parametrize("method", ["simplebaseline", "hrnet-w32", "hrformer-s", "vitpose"])
def test_the_answers_are_upstreams(method):
    with torch.device("meta"):
        network = PoseNetwork(design_of(method))
    estimator = Estimator(fill_by_name(network.to_empty(device="cpu")), Compute(), flip_test=True)
    task = stills(PICTURE[None], BOX[None, None], RELEASED_KEYPOINTS)
    (tracks,) = estimator.answers(task, in_given_boxes(task))
    # Upstream moves a point whose heatmap is nowhere positive off the crop.
    found = tracks.confidence[0, 0] > 0
    assert found.sum() >= 8
    errors = np.abs(tracks.points[0, 0] - UPSTREAM[method]["points"]).max(axis=-1)[found]
    # On these ragged heatmaps some of upstream's Newton steps are wild; ours are held to the peak.
    assert np.quantile(errors, 0.5 if method == "vitpose" else 1) < 0.05


def test_the_released_skeleton_is_aptv2s_and_every_preset_has_a_start():
    skeleton, methods = read_skeleton("aptv2"), known_methods()
    assert (skeleton.names, tuple(skeleton.flip_order)) == (RELEASED_KEYPOINTS, RELEASED_FLIP_ORDER)
    ours = [x.record for x in methods.values() if "timm" in x.record.libraries]
    starts = {preset.start for record in ours for preset in record.training.presets.values()}
    assert starts - set(methods) == set(pretrained_checkpoints())


@given(st.floats(5, 25), st.floats(5, 17), st.sampled_from([1, 2]))
def test_a_gaussian_is_decoded_within_its_cell(x, y, sigma):
    heatmaps = draw(torch.tensor([[[x + 3, y + 3]]]), (29, 37), sigma).numpy()
    for alignment, tolerance in (("udp", 0.02), ("classic", 0.2501)):
        points, _ = decode(heatmaps, alignment, sigma)
        np.testing.assert_allclose(points[0, 0], (x + 3, y + 3), atol=tolerance)


class Spotter(torch.nn.Module):
    """Its keypoints are the red and the green spot, which change colours in a mirror."""

    def __init__(self, alignment):
        super().__init__()
        names, order = ("left_eye", "right_eye"), (1, 0)
        self.design = PoseDesign("resnet18", (96, 64), (), alignment, 2, False, names, order)

    def forward(self, crops):
        crops = crops.float()
        down, across = torch.meshgrid(torch.arange(64.0), torch.arange(96.0), indexing="ij")
        middles = [(crops * at[..., None]).sum((1, 2)) / crops.sum((1, 2)) for at in (across, down)]
        spots = torch.stack(middles, -1)[:, :2]
        spots = torch.where(spots[:, :1, :1] < spots[:, 1:, :1], spots, spots.flip(1))
        window, alignment = Window(np.zeros(2), np.ones(2)), self.design.alignment
        cells = window.to_grid(
            window.from_grid(spots.numpy(), (96, 64), alignment), (48, 32), alignment
        )
        return draw(torch.from_numpy(cells).float(), (32, 48), 2)


def spotted(points):
    spots = draw(torch.tensor(points)[None].float(), (120, 160), 2)[0].permute(1, 2, 0).numpy()
    return np.dstack([255 * spots, np.zeros((120, 160))]).astype(np.uint8)


@pytest.mark.parametrize("alignment", ALIGNMENTS)
def test_stills_get_answers_by_name_wherever_there_is_a_box(alignment):
    points = [[60.3, 50.6], [91.8, 70.1]]
    boxes = np.full((12, 2, 4), np.nan)
    boxes[1:, 1] = 45, 40, 110, 85
    task = stills(np.stack([spotted(points)] * 12), boxes, ("R_Eye", "horn", "L_Eye"))
    estimator = Estimator(Spotter(alignment), Compute(), flip_test=True)
    chunks = list(estimator.answers(task, in_given_boxes(task)))
    assert np.concatenate([each.frames for each in chunks]).tolist() == list(range(1, 12))
    last = chunks[-1]
    tolerance = 0.9 if alignment == "classic" else 0.06
    np.testing.assert_allclose(last.points[-1, 1, [2, 0]], points, atol=tolerance)
    assert np.isnan(last.points[:, 0]).all() and np.isnan(last.points[:, :, 1]).all()
    assert (last.confidence[:, 1, [0, 2]] > 0.9).all()
    task = stills(PICTURE[None], BOX[None, None], ("horn",))
    with pytest.raises(InputError, match="it knows left_eye, right_eye"):
        list(estimator.answers(task, in_given_boxes(task)))


def test_augmented_points_stay_on_their_spots_and_change_sides_in_a_mirror():
    points = np.array([[70.0, 55], [88, 66]])
    labels = points[None, None], np.ones((1, 1, 2), bool), np.array([[[40.0, 30, 120, 90]]])
    frames = open_frames(spotted(points)[None])
    lesson = Lesson(frames, np.arange(1), *labels, ("left", "right"), (1, 0), ("",))
    examples = PoseExamples([lesson], (96, 96), "udp", Augmentation(zoom=0.2))
    batch = examples.batch(np.zeros(16, int), np.random.default_rng(0))
    assert {each.mirrored for each in batch.windows} == {False, True}
    for crop, window, targets in zip(batch.crops, batch.windows, batch.points, strict=True):
        spots, _ = decode(crop.permute(2, 0, 1)[None, :2].numpy(), "udp", 2)
        order = [1, 0] if window.mirrored else [0, 1]
        np.testing.assert_allclose(
            spots[0, order], window.to_grid(targets, (96, 96), "udp"), atol=0.3
        )


def test_a_released_checkpoint_loads_whole_or_not_at_all(tmp_path):
    changes = {"network": "resnet18", "size": (32, 32), "deconvolutions": (8,)}
    settings = find_method("simplebaseline").settings | changes
    network, file = PoseNetwork(design_of("simplebaseline", **changes)), tmp_path / "model.pth"
    tensors = network.state_dict()

    def load(tensors, dataset="AnimalAP10KDataset"):
        torch.save({"meta": {"config": f"dict(type='{dataset}')"}, "state_dict": tensors}, file)
        return TopDown(file, Compute(), **settings)

    task = stills(PICTURE[None], BOX[None, None], RELEASED_KEYPOINTS)
    (expected,) = Estimator(network, Compute(), True).answers(task, in_given_boxes(task))
    for names in (tensors, {k.replace("keypoint_head", "head"): v for k, v in tensors.items()}):
        np.testing.assert_array_equal(next(load(names).track(task)).points, expected.points)
    with pytest.raises(InputError, match=r"1 missing, such as backbone\.conv1"):
        load(dict(list(tensors.items())[1:]))
    with pytest.raises(InputError, match="human keypoints"):
        load(tensors, "TopDownCocoDataset")

    fresh = PoseNetwork(network.design)
    checkpoints.load_start(fresh, file, head=False)
    assert torch.equal(fresh.backbone.conv1.weight, network.backbone.conv1.weight)
    with pytest.raises(InputError, match="other keypoints"):
        checkpoints.load_start(fresh, file, head=True)


def test_mae_and_dinov2_start_a_vit_of_another_grid(tmp_path, dinov2_weights):
    mae = timm.models.VisionTransformer(64, embed_dim=32, depth=2, num_heads=2, num_classes=0)
    save_file(mae.state_dict(), tmp_path / "mae.safetensors")
    vit = Vit(VitShape(32, 2, 2), (48, 64))
    checkpoints.load_backbone(vit, tmp_path / "mae.safetensors")
    assert torch.equal(vit.blocks[1].attn.qkv.weight, mae.blocks[1].attn.qkv.weight)
    assert vit(torch.zeros(1, 3, 32, 32)).shape == (1, 32, 2, 2)

    vit, crops = (
        Vit(VitShape(384, 12, 6, 14, dinov2=True), (70, 42)),
        PICTURE[None, :42, :70].copy(),
    )
    checkpoints.load_backbone(vit, dinov2_weights)
    ours = vit(normalised(torch.from_numpy(crops))).permute(0, 2, 3, 1)
    expected = Dinov2(dinov2_weights, Compute(), [-1]).features(crops)
    torch.testing.assert_close(ours, expected, atol=2e-3, rtol=0)


def test_the_papers_regression_learns_from_a_classifiers_hrnet(tmp_path):
    classifier = timm.create_model("hrnet_w32")
    save_file(classifier.state_dict(), tmp_path / "hrnet.safetensors")
    method = find_method("hrnet-w32")
    settings = method.settings | method.record.training.chosen.settings
    settings |= {"size": (64, 64), "frozen": 3}
    learner = PoseLearner(tmp_path / "hrnet.safetensors", **settings)
    labels = np.array([[[[150.0, 120], [np.nan] * 2]]]), np.array([[[1, 0]]]), BOX[None, None]
    lesson = Lesson(open_frames(PICTURE[None]), np.arange(1), *labels, ("a", "b"), (0, 1), ("",))
    network, _ = learner.build([lesson])
    assert torch.equal(network.backbone.conv1.weight, classifier.conv1.weight)
    batch = learner.examples([lesson], print, training=True).batch(np.zeros(2, int), None)
    optimiser, losses = torch.optim.Adam(network.keypoint_head.parameters(), 1e-3), []
    for _ in range(2):
        losses.append(learner.loss(network, batch).loss)
        losses[-1].backward()
        optimiser.step()
    assert losses[1] < losses[0]
    labelled, unlabelled = network.keypoint_head.final_layer.bias.grad
    assert labelled != 0 == unlabelled
    assert network.backbone.conv1.weight.grad is None
