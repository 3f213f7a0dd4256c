"""The landscape. It repeats along x, so the animals can walk through it for ever."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from faunabench.bench.datasets.synthetic import props
from faunabench.bench.datasets.synthetic.anatomy import Habitat
from faunabench.bench.datasets.synthetic.camera import DISTANCE, View
from faunabench.bench.datasets.synthetic.canvas import OPAQUE, Canvas, Sheet, fill, mix, noise
from faunabench.bench.datasets.synthetic.gait import Wave
from faunabench.bench.datasets.synthetic.props import Palette

Painter = Callable[[Palette, float, np.random.Generator], Sheet]

PERIOD = 24.0  # of the props, in body units
GROUND_TILE = 8.0
GROUND_PIXELS = (384, 128)  # fewer in depth, which the view foreshortens
GROUND_ENDS = -16.0  # the z at which the hills begin
HILL_DEPTHS = (-110.0, -60.0, -32.0)
MOST_RESOLUTION = 500  # pixels a body unit


@dataclass(frozen=True)
class Setting:
    """What a habitat looks like and what grows in it."""

    palette: Palette
    tree: Painter
    tree_count: int
    litter: Painter


SETTINGS = {
    Habitat.MEADOW: Setting(
        Palette(
            sky=((116, 176, 228), (218, 236, 242)),
            hills=(104, 156, 112),
            ground=((116, 160, 80), (164, 194, 104)),
            grass=((70, 122, 58), (150, 188, 88)),
            leaves=((48, 100, 62), (134, 180, 86)),
        ),
        props.broadleaf,
        7,
        props.flowers,
    ),
    Habitat.SAVANNA: Setting(
        Palette(
            sky=((134, 184, 218), (250, 232, 198)),
            hills=(164, 146, 112),
            ground=((190, 156, 100), (228, 204, 142)),
            grass=((144, 122, 60), (222, 196, 112)),
            leaves=((78, 100, 54), (156, 168, 82)),
            stone=((142, 114, 96), (204, 176, 146)),
        ),
        props.acacia,
        6,
        props.tuft,
    ),
    Habitat.FOREST: Setting(
        Palette(
            sky=((150, 200, 200), (216, 234, 206)),
            hills=(66, 124, 98),
            ground=((92, 124, 70), (146, 164, 92)),
            grass=((48, 102, 60), (124, 174, 84)),
            leaves=((32, 84, 62), (106, 166, 84)),
        ),
        props.broadleaf,
        18,
        props.flowers,
    ),
    Habitat.AUTUMN: Setting(
        Palette(
            sky=((146, 178, 212), (244, 228, 208)),
            hills=(140, 126, 110),
            ground=((140, 134, 80), (190, 174, 108)),
            grass=((110, 106, 54), (200, 176, 96)),
            leaves=((156, 72, 44), (238, 174, 72)),
        ),
        props.broadleaf,
        11,
        props.tuft,
    ),
    Habitat.SNOW: Setting(
        Palette(
            sky=((122, 160, 208), (222, 230, 242)),
            hills=(150, 174, 206),
            ground=((192, 208, 230), (238, 243, 250)),
            grass=((132, 116, 98), (196, 182, 156)),
            leaves=((46, 88, 88), (206, 224, 232)),
            stone=((104, 116, 136), (226, 234, 244)),
        ),
        props.conifer,
        12,
        props.tuft,
    ),
}


@dataclass(frozen=True)
class Prop:
    """A picture that stands at (x, z) and again every `period` units of x."""

    pixels: np.ndarray
    to_units: np.ndarray
    half_width: float
    x: float
    z: float
    period: float

    def draw(self, canvas: Canvas, view: View, owner: int | None) -> None:
        """Lay every copy that is in view on the canvas."""
        reach = view.reach(self.z) + self.half_width
        first = math.ceil((view.x - reach - self.x) / self.period)
        last = math.floor((view.x + reach - self.x) / self.period)
        for copy in range(first, last + 1):
            place = view.billboard(self.x + copy * self.period, self.z)
            canvas.lay(self.pixels, place @ self.to_units, owner)


def scatter_props(
    habitat: Habitat, resolution: float, track: tuple[float, float], rng: np.random.Generator
) -> list[Prop]:
    """Fill a landscape with props.

    Args:
        habitat: The kind of landscape.
        resolution: The frame's pixels per body unit at z = 0. It changes no random draw.
        track: The least and greatest z of the animals, which only low plants may stand between.
        rng: The source of variation.
    """
    setting = SETTINGS[habitat]
    far, near = track
    placed = []

    def scatter(
        painter: Painter,
        count: int,
        depths: tuple[float, float],
        sizes: tuple[float, float],
        period: float = PERIOD,
    ) -> None:
        detail = min(
            1.3 * resolution * sizes[1] * DISTANCE / (DISTANCE - depths[1]), MOST_RESOLUTION
        )
        sheet = painter(setting.palette, detail, rng)
        # One to each equal stretch of x, which leaves neither long gaps nor walls.
        for x in (np.arange(count) + rng.uniform(0, 0.8, count) + rng.uniform()) * period / count:
            z, size, flip = rng.uniform(*depths), rng.uniform(*sizes), rng.choice((-1, 1))
            shrink = min(1.2 * resolution * size * DISTANCE / (DISTANCE - z) / detail, 1)
            haze = 0 if painter is props.cloud else min(max(far - z, 0) / 36, 0.5)
            pixels, to_sheet = _prepare(sheet, shrink, haze, setting.palette)
            to_units = np.diag([flip * size, size, 1]) @ np.linalg.inv(sheet.from_units) @ to_sheet
            placed.append(Prop(pixels, to_units, size * sheet.size[0] / detail, x, z, period))

    scatter(props.cloud, 5, (-46, -40), (1.6, 2.4), 2 * PERIOD)
    scatter(setting.tree, setting.tree_count, (GROUND_ENDS, -10), (0.8, 1.15))
    scatter(setting.tree, setting.tree_count // 3, (-9, far - 3), (0.85, 1.1))
    scatter(props.bush, 9, (GROUND_ENDS, far - 1.5), (0.6, 1.0))
    scatter(props.rock, 4, (-10, far - 1), (0.3, 0.7))
    scatter(props.tall_grass, 7, (-8, far - 1), (0.4, 0.65))
    if habitat is Habitat.FOREST:
        scatter(props.trunk, 6, (far - 4, far - 1.5), (0.9, 1.4))
    low_count = 5 if habitat is Habitat.SNOW else 16
    for painter in (props.tuft, setting.litter):
        scatter(painter, low_count, (-5, 4), (0.7, 1.2), PERIOD / 4)
    scatter(props.rock, 6, (-4, 4), (0.08, 0.16), PERIOD / 4)

    # Only trunks reach the head and back, so every landscape has them among its occluders.
    foreground = (near + 0.7, near + 1.2)
    scatter(props.trunk, 4, foreground, (0.8, 1.15))
    low_occluders = (props.bush, props.rock, props.tall_grass)
    for index in rng.choice(len(low_occluders), 2, replace=False):
        scatter(low_occluders[index], 2, foreground, (0.8, 1.1), 0.75 * PERIOD)
    return placed


def _prepare(
    sheet: Sheet, shrink: float, haze: float, palette: Palette
) -> tuple[np.ndarray, np.ndarray]:
    """Return a smaller, hazier copy of a picture and the (3, 3) map back to its pixels."""
    size = np.maximum(np.multiply(sheet.size, shrink), 1).astype(int)
    pixels = cv2.resize(sheet.pixels, size.tolist(), interpolation=cv2.INTER_AREA)
    if haze:
        fade = np.diag([1 - haze] * 3 + [1])
        fade[:3, 3] = haze * np.array(palette.sky[1]) / OPAQUE
        pixels = cv2.transform(pixels, fade)
    x, y = sheet.size / size
    return pixels, np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


class Backdrop:
    """The sky, the hills and the ground."""

    def __init__(self, habitat: Habitat, rng: np.random.Generator) -> None:
        self._palette = SETTINGS[habitat].palette
        octaves = (((5, 5), 0.2), ((20, 24), 0.11), ((128, 96), 0.08))
        layers = [weight * noise(rng, cells, GROUND_PIXELS) for cells, weight in octaves]
        field = 0.5 + np.sum(layers, axis=0)
        shade, sun = self._palette.ground
        channels = [
            cv2.convertScaleAbs(a + (b - a) * field) for a, b in zip(shade, sun, strict=True)
        ]
        self._ground = cv2.cvtColor(cv2.merge(channels), cv2.COLOR_RGB2RGBA)
        # Ridges are waves in the angle of view, in radians, whose periods never line up.
        self._ridges = [
            [Wave.random(rng, 0.016 / k, (0.35 / k, 0.6 / k)) for k in (1, 2.3, 6)]
            for _ in HILL_DEPTHS
        ]

    def draw(self, view: View) -> Canvas:
        """Return a new canvas with the backdrop on it."""
        width, height = view.size
        below_horizon = (np.arange(height) - view.lens[1, 2]) / view.focal
        sky = mix(*self._palette.sky, np.clip(1 + below_horizon / 0.2, 0, 1)[:, None])
        column = cv2.cvtColor(sky.astype(np.uint8)[:, None], cv2.COLOR_RGB2RGBA)
        pixels = cv2.resize(column, view.size, interpolation=cv2.INTER_NEAREST)

        edge = view.height / (DISTANCE - GROUND_ENDS)
        angles = np.linspace(-1, 1, 80) * view.reach(DISTANCE - 1)
        ends = np.array([(angles[-1], edge, 1), (angles[0], edge, 1)]) @ view.lens[:2].T
        top = int(np.clip(ends[:, 1].min() - 1, 0, height - 1))
        to_units = np.diag([GROUND_TILE / GROUND_PIXELS[0], GROUND_TILE / GROUND_PIXELS[1], 1])
        # Starting from the tile under the camera keeps the coordinates small on long walks.
        homography = view.ground(view.x - view.x % GROUND_TILE) @ to_units
        homography[1] -= top * homography[2]
        pixels[top:] = cv2.warpPerspective(
            self._ground, homography, (width, height - top), borderMode=cv2.BORDER_WRAP
        )

        for rank, (z, waves) in enumerate(zip(HILL_DEPTHS, self._ridges, strict=True)):
            nearness = rank / (len(HILL_DEPTHS) - 1)
            along = angles + view.x / (DISTANCE - z)
            ridge = sum(wave.sample(along) for wave in waves) * (1 - 0.6 * nearness)
            level = ridge + mix(-0.04, 0.55 * edge, nearness)
            outline = np.column_stack([angles, level, np.ones_like(angles)]) @ view.lens[:2].T
            colour = mix(self._palette.sky[1], self._palette.hills, 0.35 + 0.35 * nearness)
            if nearness == 1:
                colour = mix(colour, self._palette.ground[1], 0.6)
            fill(pixels, np.vstack([outline, ends]), colour)
        return Canvas(pixels, np.zeros((height, width), np.uint8))
