"""What the animal looks like on a prompted frame, found from its keypoints alone."""

from functools import cached_property

import numpy as np
import torch

from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.crops import SMALLEST_CELL, Crop, crop_around
from faunabench.methods.follow.settings import Settings
from faunabench.methods.follow.sights import Sight, bumps, look, squared_distances

# Lengths are in body lengths unless named otherwise.
MARGIN = 0.08
_OUTLINE_SPAN = 1.5
_LONE_POINT_SHARE_OF_FRAME = 0.3
_SURELY_BACKGROUND = 0.3
_RIDGE = 2.0
_MOST_KEYPOINTS = 256  # are enough to outline anything
_VIEW_ZOOM = 1.3
_SURVEY_CELL = 1 / 8
_SURVEY_GRID = 26


class Template:
    """The animal on one frame. Its own coordinates are that frame's, less `centre`.

    Attributes:
        size: Its length in the frame's pixels.
        angle: At which its crops are cut.
        views: Samplings of it, the first as later frames are sampled.
        body_weights: (N,) from 0 to 1, how far each cell of the first view is on it.
        body: (M, 2) points that cover it, in its own coordinates.
        axis: The direction in which it is longest.
    """

    def __init__(
        self,
        backbone: Backbone,
        settings: Settings,
        picture: np.ndarray,
        keypoints: np.ndarray,
        others: np.ndarray,
        angle: float,
    ) -> None:
        """Outline the animal that has these (K, 2) keypoints, keeping clear of the `others`."""
        self._backbone, self._picture, self.angle = backbone, picture, angle
        grid = round(np.sqrt(min(settings.patches, 400)))
        keypoints = keypoints[:: -(-len(keypoints) // _MOST_KEYPOINTS)]
        extent = float(np.sqrt(squared_distances(keypoints, keypoints).max()))
        lone = _LONE_POINT_SHARE_OF_FRAME * max(picture.shape) * (len(keypoints) < 3)
        self.size = max(extent, lone, 12 * SMALLEST_CELL)
        bones = _bones(keypoints)

        # Each look narrows the outline, until the crop is as tight as it will be when tracking.
        middle = (keypoints.min(axis=0) + keypoints.max(axis=0)) / 2
        rough = Crop.whole(middle, _OUTLINE_SPAN * self.size / grid, (grid, grid), angle)
        self.views: list[Sight] = []

        def outline(crop: Crop) -> tuple[Sight, np.ndarray, np.ndarray]:
            (sight,) = look(backbone, [(picture, crop)])
            weights = _foreground(sight, bones, others, self.size)
            return sight, weights, np.concatenate([crop.positions[weights > 0.5], keypoints])

        _, self.body_weights, body = outline(rough)
        for view in reversed(range(settings.prompt_views)):
            margin, shift = MARGIN * self.size * _VIEW_ZOOM**view, view / settings.prompt_views
            crop = crop_around(body, margin, settings.patches, angle, shift)
            sight, self.body_weights, body = outline(crop)
            self.views.insert(0, sight)
        self.centre = body.mean(axis=0)
        self.body = body - self.centre
        self.axis = np.linalg.eigh(self.body.T @ self.body)[1][:, -1]

    def share_of_body(self, sight: Sight) -> np.ndarray:
        """`body_weights` for any sight of the template's own frame."""
        first = self.views[0].crop
        if sight.crop is first:
            return self.body_weights
        width = max(first.cell, sight.crop.cell) / 2
        nearness = bumps(sight.crop.positions, first.positions, width)
        return nearness @ self.body_weights / np.maximum(nearness.sum(axis=1), 1)

    @cached_property
    def survey(self) -> Sight:
        """The template's frame at the low resolution at which a lost animal is sought."""
        return look(self._backbone, [(self._picture, self.survey_crops(self.centre, 1.0)[0])])[0]

    def survey_crops(self, around: np.ndarray, scale: float) -> list[Crop]:
        """Crops that together cover the frame at low resolution, the first about a given place."""
        frame = np.array(self._picture.shape[1::-1])
        cell = scale * self.size * _SURVEY_CELL
        whole_frame_cell = np.sqrt(frame.prod()) / _SURVEY_GRID
        if whole_frame_cell < 1.5 * cell:
            cell = max(cell, whole_frame_cell)
            columns, rows = np.ceil(frame / cell).astype(int)
            return [Crop.whole(frame / 2, cell, (columns, rows))]
        half = np.minimum(frame, _SURVEY_GRID * cell) / 2
        counts = np.ceil(frame / (1.6 * half)).astype(int)
        across, down = map(np.linspace, half, frame - half, counts)
        tiles = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        tiles = tiles[np.argsort(squared_distances(tiles, around[None])[:, 0])]
        centres = [around.clip(half, frame - half), *tiles]
        return [Crop.whole(centre, cell, (_SURVEY_GRID, _SURVEY_GRID)) for centre in centres]


def _bones(keypoints: np.ndarray) -> np.ndarray:
    """Points along the shortest tree that joins the keypoints, which mostly lies on the animal."""
    distances = squared_distances(keypoints, keypoints)
    indices = np.arange(len(keypoints))
    joined, nearest = indices == 0, np.zeros_like(indices)
    bones = [keypoints]
    for _ in indices[1:]:
        reach = np.where(joined, np.inf, distances[indices, nearest])
        new = reach.argmin()
        steps = 2 + int(12 * np.sqrt(reach[new] / max(distances.max(), 1)))
        bones.append(np.linspace(keypoints[new], keypoints[nearest[new]], steps + 1)[1:-1])
        joined[new] = True
        nearest = np.where(distances[:, new] < reach, new, nearest)
    return np.concatenate(bones)


def _foreground(sight: Sight, bones: np.ndarray, others: np.ndarray, size: float) -> np.ndarray:
    """(N,) from 0 to 1: a ridge regression that tells cells on the bones from distant ones."""
    positions = sight.crop.positions
    distance = np.sqrt(squared_distances(positions, bones).min(axis=1))
    on_bone = distance <= max(0.6 * sight.crop.cell, distance.min())
    remoteness = (distance / (_SURELY_BACKGROUND * size)).clip(max=1)
    weights = sight.tensor(np.where(on_bone, 1.0, 0.5 * remoteness**2))
    features = sight.features - sight.features.mean(dim=0)
    gram = features @ features.T
    system = weights[:, None] * gram + _RIDGE * torch.eye(len(gram), device=gram.device)
    targets = weights * sight.tensor(np.where(on_bone, 1.0, -1.0))
    scores = (gram.cpu() @ torch.linalg.solve(system.cpu(), targets.cpu())).numpy()
    share = (0.5 + 1.5 * scores).clip(0, 1) * (remoteness < 1)
    if len(others):
        share *= distance**2 <= squared_distances(positions, others).min(axis=1)
    return np.maximum(share, 0.51 * on_bone)
