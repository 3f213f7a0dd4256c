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
DEEPEST_TUFT = 0.17  # of a part's radius, or fur would eat through tails and ankles
# These are in body units.
TUFT_LENGTH = 0.016
MUSCLE_BLEND = 0.016
CREASE_WIDTH = 0.035
CREASE_DEPTH = 0.1
# Shares of the coat's colour that is seen in shade, added by the sun, and lost in a crease.
AMBIENT, SUNLIGHT, CREASE_SHADE = 0.74, 0.38, 0.3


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
    tufts = np.minimum(DEEPEST_TUFT * radii.mean(axis=1), TUFT_LENGTH * resolution)
    sprite = _shade(surface, _dress(surface, pelt.pixels, lookups), tufts, resolution, sun)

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
        taper, slope = (last - first) / length, dz / length

        along, aside = x * cos + y * sin, np.square(y * cos - x * sin)
        centre = _nearest_sphere(along, aside, first, taper, slope).clip(0, length)
        radius = first + taper * centre
        off_centre = aside + np.square(along - centre)
        rise = radius * radius - off_centre
        nearness = np.sqrt(np.maximum(rise, 0)) + (centre * slope + start[2])

        in_front = (rise > 0) & (nearness > surface.nearness[window])
        np.copyto(surface.nearness[window], nearness, where=in_front)
        np.copyto(surface.part[window], index, where=in_front)
        inset = radius - np.sqrt(off_centre)
        np.maximum(surface.inset[window], inset, out=surface.inset[window])
    return surface


def _nearest_sphere(
    along: np.ndarray, aside: np.ndarray, radius: float, taper: float, slope: float
) -> np.ndarray:
    """Return where on its axis a capsule, a swept sphere, comes nearest at each pixel.

    This is the c that maximises slope * c + sqrt((radius + taper * c)² - aside - (along - c)²).

    Args:
        along: Each pixel's distance along the axis as projected, from its start.
        aside: Its squared distance from that axis.
        radius: The radius at the start.
        taper: The gain in radius for each pixel along the axis.
        slope: The gain in nearness likewise.
    """
    opening = 1 - taper**2
    if opening <= 0 and (slope * taper >= 0 or opening + slope**2 <= 0):
        # The thick end hides all the rest.
        return np.full_like(along, math.copysign(math.inf, taper))
    opening = math.copysign(max(abs(opening), 1e-4), opening)
    discriminant = np.maximum(np.square(radius + taper * along) - opening * aside, 0)
    lean = slope / math.sqrt(max(opening + slope**2, 1e-4))
    return (along + radius * taper + lean * np.sqrt(discriminant)) / opening


def _by_part(surface: _Surface, values: np.ndarray) -> np.ndarray:
    """Return for each pixel its part's entry in (P,) values."""
    table = np.zeros(256, np.float32)
    table[: len(values)] = values
    return cv2.LUT(surface.part, table)


def _dress(surface: _Surface, pelt: np.ndarray, lookups: np.ndarray) -> np.ndarray:
    """Return the pelt at each pixel, given (P, 2, 4) maps to it from (x, y, nearness)."""
    height, width = surface.part.shape
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    maps = []
    for table in lookups.transpose(1, 2, 0):
        by_x, by_y, by_nearness, constant = (_by_part(surface, row) for row in table)
        maps.append(by_x * x + by_y * y + by_nearness * surface.nearness + constant)
    return cv2.remap(pelt, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _shade(
    surface: _Surface, coat: np.ndarray, tufts: np.ndarray, resolution: float, sun: np.ndarray
) -> np.ndarray:
    """Light the coat and cut it out as a sprite, notched by up to (P,) `tufts` pixels."""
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
    alpha = (2 * (surface.inset - roughness * _by_part(surface, tufts))).clip(0, 1)
    # Gains are held as bytes with 1 at half the range, since sunlight takes them above 1.
    gain = cv2.convertScaleAbs(light * alpha, alpha=128)
    sprite = cv2.multiply(coat, cv2.merge([gain] * 4), scale=1 / 128)
    cv2.insertChannel(cv2.convertScaleAbs(alpha, alpha=OPAQUE), sprite, 3)
    return cv2.GaussianBlur(sprite, (3, 3), 0.55)
