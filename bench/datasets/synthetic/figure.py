"""Draws one posed animal with a depth buffer, which also tells which keypoints it hides."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from faunabench.bench.datasets.synthetic.body import Body
from faunabench.bench.datasets.synthetic.camera import View
from faunabench.bench.datasets.synthetic.canvas import OPAQUE
from faunabench.bench.datasets.synthetic.coat import Pelt
from faunabench.bench.datasets.synthetic.gait import Pose

SUPERSAMPLING = 1.4
MOST_RESOLUTION = 600  # pixels a body unit; beyond it the sprite is enlarged, to bound the cost
LEAST_RADIUS = 1.1  # in the sprite's pixels, so that thin parts survive in tiny frames
BORDER = 3
# These are in body units.
TUFT_LENGTH = 0.02
MUSCLE_BLEND = 0.016
CREASE_WIDTH = 0.035
CREASE_DEPTH = 0.1
# Shares of the coat's colour that is seen in shade, added by the sun, and lost in a crease.
AMBIENT, SUNLIGHT, CREASE_SHADE = 0.72, 0.4, 0.3


@dataclass(frozen=True)
class Figure:
    """An animal drawn alone.

    Attributes:
        sprite: (h, w, 4) premultiplied RGBA.
        transform: (3, 3) map from the sprite's pixels to the frame's.
        points: (17, 2) keypoints in the frame's pixels.
        exposed: (17,) whether the animal's own body leaves each one in sight.
    """

    sprite: np.ndarray
    transform: np.ndarray
    points: np.ndarray
    exposed: np.ndarray


@dataclass(frozen=True)
class _Surface:
    """For each pixel: the nearest part, its nearness, and how far inside the outline it is."""

    part: np.ndarray
    nearness: np.ndarray
    inset: np.ndarray


def draw_figure(body: Body, pelt: Pelt, pose: Pose, view: View, sun: np.ndarray) -> Figure:
    """Draw an animal lit from `sun`, a unit vector (right, down, towards the camera)."""
    matrix, shift, scale = view.around(pose.ground)
    resolution = min(SUPERSAMPLING * scale, MOST_RESOLUTION)
    zoom = resolution / scale
    rotations = zoom * matrix @ pose.rotations
    shifts = zoom * (pose.shifts @ matrix.T + shift)

    bones = np.array([part.bone for part in body.parts])
    ends = np.array([(part.start, part.end) for part in body.parts])
    ends = ends @ rotations[bones].transpose(0, 2, 1) + shifts[bones, None]
    radii = np.maximum(resolution * np.array([part.radii for part in body.parts]), LEAST_RADIUS)
    # The sprite's corner; nearness is counted from behind the animal, so 0 can mean empty.
    corner = np.floor((ends - radii[..., None]).min(axis=(0, 1))) - BORDER
    ends, shifts = ends - corner, shifts - corner
    width, height, _ = (ends + radii[..., None]).max(axis=(0, 1)).astype(int) + BORDER + 1
    surface = _rasterise(ends, radii, (height, width))

    to_rest = np.linalg.inv(rotations)
    to_rest = np.concatenate([to_rest, -to_rest @ shifts[..., None]], axis=-1)
    lookups = pelt.lookups[..., :3] @ to_rest[bones]
    lookups[..., 3] += pelt.lookups[..., 3]
    sprite = _shade(surface, _dress(surface, pelt.pixels, lookups), resolution, sun)

    points = np.array([rotations[k.bone] @ k.position + shifts[k.bone] for k in body.landmarks])
    columns, rows = np.rint(points[:, :2]).astype(int).T
    flesh = resolution * np.array([landmark.flesh for landmark in body.landmarks])
    exposed = surface.nearness[rows, columns] - points[:, 2] <= flesh + LEAST_RADIUS
    transform = np.array([[1, 0, corner[0]], [0, 1, corner[1]], [0, 0, zoom]]) / zoom
    return Figure(sprite, transform, (points + corner)[:, :2] / zoom, exposed)


def _rasterise(ends: np.ndarray, radii: np.ndarray, shape: tuple[int, int]) -> _Surface:
    """Find the nearest of the capsules with (P, 2, 3) ends and (P, 2) radii, in pixels."""
    surface = _Surface(
        np.zeros(shape, np.uint8), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    )
    columns = np.arange(shape[1], dtype=np.float32)
    rows = np.arange(shape[0], dtype=np.float32)[:, None]
    lows = (ends - radii[..., None]).min(axis=1).astype(int).tolist()
    highs = ((ends + radii[..., None]).max(axis=1).astype(int) + 2).tolist()
    for index, ((start, end), (first, last)) in enumerate(
        zip(ends.tolist(), radii.tolist(), strict=True)
    ):
        window = np.s_[lows[index][1] : highs[index][1], lows[index][0] : highs[index][0]]
        x, y = columns[window[1]] - start[0], rows[window[0]] - start[1]
        dx, dy, dz = (b - a for a, b in zip(start, end, strict=True))
        length = math.hypot(dx, dy)
        cos, sin = (dx / length, dy / length) if length > 0 else (1.0, 0.0)
        length = max(length, 1e-3)
        taper = (last - first) / length

        # A capsule is a sphere swept along its axis. The sphere that is nearest at a pixel
        # lies towards the capsule's nearer end, by more the more it points at the camera.
        along, aside = x * cos + y * sin, np.square(y * cos - x * sin)
        radius = first + taper * along.clip(0, length)
        bulge = np.sqrt(np.maximum(radius * radius - aside, 0))
        centre = (along + bulge * (dz / math.hypot(length, dz))).clip(0, length)
        radius = first + taper * centre
        off_centre = aside + np.square(along - centre)
        rise = radius * radius - off_centre
        nearness = np.sqrt(np.maximum(rise, 0)) + (centre * (dz / length) + start[2])

        in_front = (rise > 0) & (nearness > surface.nearness[window])
        np.copyto(surface.nearness[window], nearness, where=in_front)
        np.copyto(surface.part[window], index, where=in_front)
        np.maximum(surface.inset[window], radius - np.sqrt(off_centre), out=surface.inset[window])
    return surface


def _dress(surface: _Surface, pelt: np.ndarray, lookups: np.ndarray) -> np.ndarray:
    """Return the pelt at each pixel, given (P, 2, 4) maps to it from (x, y, nearness)."""
    height, width = surface.part.shape
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    tables = np.zeros((2, 4, 256), np.float32)
    tables[..., : len(lookups)] = lookups.transpose(1, 2, 0)
    maps = []
    for table in tables:
        by_x, by_y, by_nearness, constant = (cv2.LUT(surface.part, row) for row in table)
        maps.append(by_x * x + by_y * y + by_nearness * surface.nearness + constant)
    return cv2.remap(pelt, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _shade(surface: _Surface, coat: np.ndarray, resolution: float, sun: np.ndarray) -> np.ndarray:
    """Light the coat and cut it out, as a premultiplied RGBA sprite."""
    covered = (surface.nearness > 0).astype(np.float32)

    def smooth(reach: float) -> np.ndarray:
        """Average the nearness over the animal alone."""
        box = (2 * max(round(reach * resolution), 1) + 1,) * 2
        return cv2.blur(surface.nearness, box) / (cv2.blur(covered, box) + 1e-4)

    # Taking normals from a smoothed surface melts the capsules into one body.
    melted = smooth(MUSCLE_BLEND)
    slope_x, slope_y = (cv2.Sobel(melted, cv2.CV_32F, *d, scale=1 / 8) for d in ((1, 0), (0, 1)))
    right, down, near = sun.tolist()
    facing = (near - right * slope_x - down * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    crease = (smooth(CREASE_WIDTH) - surface.nearness) / (CREASE_DEPTH * float(resolution))
    light = (AMBIENT + SUNLIGHT * facing) * (1 - CREASE_SHADE * crease.clip(0, 1))

    roughness = (OPAQUE - cv2.extractChannel(coat, 3)).astype(np.float32) / OPAQUE
    alpha = (2 * (surface.inset - roughness * float(TUFT_LENGTH * resolution))).clip(0, 1)
    # Gains are held as bytes with 1 at half the range, since sunlight takes them above 1.
    gain = cv2.convertScaleAbs(light * alpha, alpha=128)
    sprite = cv2.multiply(coat, cv2.merge([gain] * 4), scale=1 / 128)
    cv2.insertChannel(cv2.convertScaleAbs(alpha, alpha=OPAQUE), sprite, 3)
    return cv2.GaussianBlur(sprite, (3, 3), 0.55)
