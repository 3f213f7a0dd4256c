"""Stages a clip and renders its frames with their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from faunabench.bench.datasets.synthetic.anatomy import Habitat, Species
from faunabench.bench.datasets.synthetic.body import Body, build_body
from faunabench.bench.datasets.synthetic.camera import Camera, View, stage_width
from faunabench.bench.datasets.synthetic.canvas import Canvas
from faunabench.bench.datasets.synthetic.coat import paint_pelt
from faunabench.bench.datasets.synthetic.figure import MOST_RESOLUTION, SUPERSAMPLING, draw_figure
from faunabench.bench.datasets.synthetic.gait import STRIDE, Pose, Route, Walker, Wave
from faunabench.bench.datasets.synthetic.scenery import Backdrop, scatter_props

KEYPOINT_COUNT = 17
LEAST_VISIBLE = 8  # keypoints of each animal on the first frame
SMALLEST_SIDE = 16
GROUP_ODDS = (0.6, 0.27, 0.13)  # of one, two and three animals
# By the group's size, in stage widths: an animal's length, the gap between neighbours'
# centres, and how far the camera drifts.
ANIMAL_LENGTHS = ((0.48, 0.59), (0.43, 0.5), (0.39, 0.44))
SPACINGS = (0.0, 0.3, 0.25)
DRIFTS = (0.17, 0.12, 0.1)
LANE_WIDTH = 0.85  # in body units
FRAMES_PER_STRIDE = (8, 12)
# Gains of red, green and blue: noon, late sun, overcast, dusk.
DAYLIGHTS = ((1.0, 1.0, 1.0), (1.04, 1.0, 0.93), (0.95, 0.98, 1.02), (1.0, 0.94, 0.96))
SHADOW_OPACITY = 0.3
# Stagings are tried at this size, so that every size settles on the same one. The margin
# covers keypoints at an edge, which other sizes may see differently.
REHEARSAL_SIZE = (192, 128)
REHEARSAL_MARGIN = 2
MOST_STAGINGS = 200


@dataclass(frozen=True)
class RenderedFrame:
    """A picture and its labels, for A animals.

    Attributes:
        image: (H, W, 3) uint8 RGB.
        mask: (H, W) uint8; a + 1 where animal a is the front-most thing, otherwise 0.
        points: (A, 17, 2) x, y in APTv2's order, the top-left pixel's centre at (0, 0).
            Hidden points have positions too.
        visible: (A, 17) false for a point outside the frame or covered by anything.
        boxes: (A, 4) x1, y1, x2, y2: the outer edges of the animal's pixels in the mask, so
            half a pixel beyond their centres; NaN when it has none.
    """

    image: np.ndarray
    mask: np.ndarray
    points: np.ndarray
    visible: np.ndarray
    boxes: np.ndarray


def render_clip(
    species: Species,
    seed: Sequence[int],
    frame_count: int = 15,
    size: tuple[int, int] = (480, 320),
) -> Iterator[RenderedFrame]:
    """Render, a frame at a time, one to three animals walking through a landscape.

    Args:
        species: The kind of all the animals.
        seed: Decides everything else; a longer clip continues a shorter one.
        frame_count: How many frames to yield.
        size: Width and height in pixels. It only scales the scene, except in the rare case
            that too few keypoints are visible at this size and another scene is staged.

    Yields:
        The frames. On the first, each animal has at least 8 visible keypoints.

    Raises:
        ValueError: If the frame is too small to show that many.
    """
    if min(size) < SMALLEST_SIDE:
        raise ValueError(f"a frame needs {SMALLEST_SIDE} pixels a side, not {size[0]}x{size[1]}")
    scene, first = _stage(build_body(species), np.random.default_rng(seed), size)
    for frame in range(frame_count):
        yield scene.render(frame) if frame else first


def _stage(
    body: Body, rng: np.random.Generator, size: tuple[int, int]
) -> tuple["Scene", RenderedFrame]:
    """Return the first staging that opens with all animals in sight, and that opening."""
    # Drawn once, since groups are rejected more often and would become rare.
    count = 1 + int(rng.choice(len(GROUP_ODDS), p=GROUP_ODDS))
    habitat = body.species.habitats[rng.integers(len(body.species.habitats))]
    for _ in range(MOST_STAGINGS):
        seed = int(rng.integers(2**63))
        rehearsal = Scene(body, count, habitat, seed, REHEARSAL_SIZE).render(0)
        if rehearsal.visible.sum(axis=1).min() < LEAST_VISIBLE + REHEARSAL_MARGIN:
            continue
        scene = Scene(body, count, habitat, seed, size)
        first = scene.render(0)
        if first.visible.sum(axis=1).min() >= LEAST_VISIBLE:
            return scene, first
    raise ValueError(f"a {size[0]}x{size[1]} frame is too small to show the animals' keypoints")


class Scene:
    """Animals, a landscape and a camera, from which any frame can be rendered directly."""

    def __init__(
        self, body: Body, count: int, habitat: Habitat, seed: int, size: tuple[int, int]
    ) -> None:
        rng = np.random.default_rng(seed)
        self._body, self._size = body, size
        low, high = body.bounds()
        # Tails are carried curved, and tall animals must fit the stage's height as well.
        length = max(high[0] - low[0] - 0.35 * body.species.tail.length, 1.3 * high[1])
        scale = rng.uniform(*ANIMAL_LENGTHS[count - 1]) / length

        stride = STRIDE * min(body.species.legs.front, body.species.legs.hind)
        meander = Wave.random(rng, rng.uniform(0.45, 0.8), (6.5, 9))
        route = Route(int(rng.choice((-1, 1))), stride / rng.uniform(*FRAMES_PER_STRIDE), meander)
        self._camera = Camera(route, scale, DRIFTS[count - 1], rng)
        # Animal 0 has the nearest lane; lanes never cross, so they give the painting order.
        places = (rng.permutation(count) - (count - 1) / 2) * SPACINGS[count - 1] / scale
        lanes = -LANE_WIDTH * (np.arange(count) - (count - 1) / 3)
        self._walkers = [Walker(body, route, at, rng) for at in zip(places, lanes, strict=True)]

        resolution = scale * stage_width(size)
        pelt_resolution = np.clip(SUPERSAMPLING * resolution, 50, MOST_RESOLUTION)
        self._pelts = [paint_pelt(body, float(pelt_resolution), rng) for _ in range(count)]
        self._backdrop = Backdrop(habitat, rng)
        track = (lanes[-1] - meander.amplitude, lanes[0] + meander.amplitude)
        self._props = scatter_props(habitat, resolution, track, rng)
        self._props.sort(key=lambda prop: prop.z)

        sun = np.array([rng.uniform(-0.6, 0.6), -0.75, 0.6])
        self._sun = sun / np.linalg.norm(sun)
        self._daylight = np.array(DAYLIGHTS[rng.integers(len(DAYLIGHTS))])
        self._exposure = Wave.random(rng, 0.04, (25, 50))

    def render(self, frame: int) -> RenderedFrame:
        """Render one frame."""
        view = self._camera.view(frame, self._size)
        poses = [walker.pose(frame) for walker in self._walkers]
        canvas = self._backdrop.draw(view)
        for pose in poses:
            self._cast_shadow(canvas, view, pose)

        points = np.empty((len(poses), KEYPOINT_COUNT, 2))
        exposed = np.empty((len(poses), KEYPOINT_COUNT), bool)
        waiting = self._props[::-1]
        for animal, pose in reversed(list(enumerate(poses))):
            while waiting and waiting[-1].z < pose.ground[2]:
                waiting.pop().draw(canvas, view, None if animal == len(poses) - 1 else 0)
            figure = draw_figure(self._body, self._pelts[animal], pose, view, self._sun)
            canvas.lay(figure.sprite, figure.transform, animal + 1)
            points[animal], exposed[animal] = figure.points, figure.exposed
        for prop in reversed(waiting):
            prop.draw(canvas, view, 0)

        gains = np.diag(self._daylight * (1 + self._exposure(frame)))
        image = cv2.transform(cv2.cvtColor(canvas.pixels, cv2.COLOR_RGBA2RGB), gains)
        visible = exposed & _on_own_mask(points, canvas.mask)
        return RenderedFrame(image, canvas.mask, points, visible, _boxes(canvas.mask, len(poses)))

    def _cast_shadow(self, canvas: Canvas, view: View, pose: Pose) -> None:
        """Lay soft shadows under the body and each paw."""
        rump, chest, skull, _ = pose.joints.spine
        girth = self._body.species.torso.chest
        paw_radius = 2.6 * self._body.species.legs.ankle
        centre = (rump + (chest + skull) / 2) / 2 - (0.25 * self._sun[0], 0, 0)
        blots = [(centre, (chest - rump)[::2], self._body.species.torso.length, 3.6 * girth)]
        blots += [(paw, (1, 0), paw_radius, 2 * paw_radius) for paw in pose.joints.legs[:, 3]]
        matrix, shift, _ = view.around(pose.ground)
        for (x, _, z), direction, length, width in blots:
            cos, sin = np.divide(direction, np.hypot(*direction))
            axes = matrix[:2, ::2] @ [[length * cos, -width * sin], [length * sin, width * cos]]
            axes /= len(_SHADOW) / 2
            corner = (matrix @ (x, 0, z) + shift)[:2] - axes.sum(axis=1) * (len(_SHADOW) - 1) / 2
            canvas.lay(_SHADOW, np.column_stack([axes, corner]), None)


def _on_own_mask(points: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return whether each of (A, 17, 2) points is in the frame and on its animal's pixels."""
    last = np.array(mask.shape[::-1]) - 1
    inside = ((points >= 0) & (points <= last)).all(axis=-1)
    pixels = np.rint(points).astype(int).clip(0, last)
    return inside & (mask[pixels[..., 1], pixels[..., 0]] == np.arange(len(points))[:, None] + 1)


def _boxes(mask: np.ndarray, count: int) -> np.ndarray:
    boxes = np.full((count, 4), np.nan)
    for animal in range(count):
        x, y, width, height = cv2.boundingRect((mask == animal + 1).view(np.uint8))
        if width:
            boxes[animal] = np.array([x, y, x + width, y + height]) - 0.5
    return boxes


def _soft_disc(side: int = 32) -> np.ndarray:
    """Return a black sprite that fades out towards its rim."""
    across = np.linspace(-1, 1, side)
    sprite = np.zeros((side, side, 4), np.uint8)
    sprite[..., 3] = (
        255 * SHADOW_OPACITY * np.clip(2 * (1 - np.hypot(across, across[:, None])), 0, 1)
    )
    return sprite


_SHADOW = _soft_disc()
