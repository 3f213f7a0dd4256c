"""Pictures of plants, rocks and clouds, each standing on (0, 0) and measured in body units."""

from dataclasses import dataclass

import cv2
import numpy as np

from faunabench.bench.datasets.synthetic.anatomy import Colour
from faunabench.bench.datasets.synthetic.canvas import Sheet, mix

WHITE = (255, 255, 255)
BLACK = (0, 0, 0)
SHADE_ALPHA = 42
PETALS = ((250, 246, 232), (248, 212, 96), (228, 150, 176))

# The colours of a material in shade and in sunlight.
Tones = tuple[Colour, Colour]


@dataclass(frozen=True)
class Palette:
    """The colours of a habitat; `sky` runs from overhead to the horizon."""

    sky: Tones
    hills: Colour
    ground: Tones
    grass: Tones
    leaves: Tones
    bark: Tones = ((84, 64, 52), (134, 106, 82))
    stone: Tones = ((116, 114, 118), (180, 176, 170))


def _ground_shade(sheet: Sheet, radius: float) -> None:
    """Paint a contact shadow, faint enough never to count as covering an animal."""
    axes = (2 * radius * sheet.resolution, 0.3 * radius * sheet.resolution)
    box = (sheet.locate((0, 0)).tolist(), axes, 0)
    cv2.ellipse(sheet.pixels, box, (*BLACK, SHADE_ALPHA), cv2.FILLED, cv2.LINE_AA)


def _foliage(
    sheet: Sheet,
    centre: tuple[float, float],
    radii: tuple[float, float],
    leaf: float,
    tones: Tones,
    rng: np.random.Generator,
) -> None:
    """Paint a clump of leaves, each `leaf` units long, that is lighter towards the top."""
    sheet.ellipse(centre, (0.9 * radii[0], 0.9 * radii[1]), tones[0])
    count = int(2.2 * radii[0] * radii[1] / leaf**2)
    angles, distances = rng.uniform(0, 2 * np.pi, count), rng.uniform(size=count) ** 0.4
    offsets = distances[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    light = np.clip(0.45 + 0.42 * offsets[:, 1] + rng.normal(0, 0.13, count), 0, 1)
    places, colours = centre + offsets * radii, mix(*tones, light[:, None])
    turns = rng.uniform(-50, 50, count)
    for i in np.argsort(light):
        sheet.ellipse(places[i], (leaf, 0.6 * leaf), colours[i], turns[i])


def _fork(sheet: Sheet, tips: list[tuple[float, float]], width: float, tones: Tones) -> None:
    """Paint a trunk that divides into one bough for each tip."""
    for x, y in tips:
        path = [(0, 0), (0.04 * x, 0.35 * y), (0.35 * x, 0.65 * y), (x, y)]
        sheet.stroke(path, width * np.array([1.2, 0.85, 0.6, 0.3]), mix(*tones, 0.3))


def broadleaf(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a round-crowned tree."""
    sheet = Sheet((-1.4, -0.15), (1.4, 3.2), resolution)
    _ground_shade(sheet, 0.7)
    tips = [
        (rng.normal(x, 0.06), rng.normal(y, 0.1)) for x, y in ((0, 2.3), (-0.5, 1.7), (0.5, 1.7))
    ]
    _fork(sheet, tips, 0.1, palette.bark)
    for tip in tips:
        _foliage(sheet, tip, (0.64, 0.52), 0.12, palette.leaves, rng)
    return sheet


def acacia(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a flat-topped savanna tree."""
    sheet = Sheet((-1.8, -0.15), (1.8, 2.7), resolution)
    _ground_shade(sheet, 0.7)
    tips = [
        (rng.normal(x, 0.08), rng.normal(y, 0.08)) for x, y in ((0, 2.2), (-0.8, 1.9), (0.8, 2))
    ]
    _fork(sheet, tips, 0.07, palette.bark)
    for tip in tips:
        _foliage(sheet, tip, (0.7, 0.17), 0.085, palette.leaves, rng)
    return sheet


def conifer(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a fir, its tiers topped with the ground's lighter colour, as by snow."""
    sheet = Sheet((-1, -0.15), (1, 3.1), resolution)
    _ground_shade(sheet, 0.7)
    sheet.stroke([(0, 0), (0, 1)], [0.08, 0.06], palette.bark[0])
    across = np.linspace(-1, 1, 9)
    for height in np.linspace(0.4, 2.3, 5):
        for size, colour in ((1, palette.leaves[0]), (0.72, palette.leaves[1])):
            hem = np.column_stack([across * (0.95 - 0.26 * height), 0.1 * across**2 - 0.75])
            hem[::2, 1] -= rng.uniform(0.04, 0.14, 5)
            sheet.polygon(size * np.vstack([hem, (0, 0)]) + (0, height + 0.75), colour)
    return sheet


def bush(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a bush."""
    sheet = Sheet((-0.62, -0.1), (0.62, 0.85), resolution)
    _ground_shade(sheet, 0.56)
    for x, y, radius in ((rng.normal(0, 0.06), 0.46, 0.29), (-0.25, 0.22, 0.27), (0.25, 0.2, 0.25)):
        _foliage(sheet, (x, y), (radius, 0.92 * radius), 0.05, palette.leaves, rng)
    return sheet


def rock(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a faceted boulder."""
    sheet = Sheet((-0.6, -0.1), (0.6, 0.8), resolution)
    _ground_shade(sheet, 0.58)
    angles = np.linspace(0, np.pi, 8)
    rim = np.column_stack([0.5 * np.cos(angles), 0.62 * np.sin(angles)])
    rim *= rng.uniform(0.85, 1.12, (len(angles), 1))
    foot, ridge = (rng.normal(0, 0.1), -0.06), rng.normal((0, 0.33), 0.05)
    sheet.polygon(np.vstack([rim, foot]), palette.stone[0])
    sheet.polygon(np.vstack([rim[5:], foot, ridge]), mix(*palette.stone, 0.45))
    sheet.polygon([*rim[2:6], ridge], palette.stone[1])
    sheet.polygon([*rim[1:3], ridge], mix(*palette.stone, 0.6))
    for centre in rng.uniform((-0.3, 0.05), (0.3, 0.4), (14, 2)):
        sheet.ellipse(centre, (0.016, 0.009), mix(*palette.stone, rng.uniform(-0.2, 0.7)))
    return sheet


def _blades(
    sheet: Sheet, count: int, height: float, tones: Tones, rng: np.random.Generator
) -> list[np.ndarray]:
    """Paint a fan of grass, and return the tips."""
    along = np.linspace(0, 1, 5)
    tips = []
    for light in np.linspace(0, 1, count):
        lean = rng.uniform(-1, 1)
        x = height * lean * (0.16 + rng.uniform(0.1, 0.4) * along**2)
        path = np.column_stack([x, height * rng.uniform(0.55, 1) * along])
        sheet.stroke(path, (0.004 + 0.009 * height) * (1 - along**2), mix(*tones, light))
        tips.append(path[-1])
    return tips


def tall_grass(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a clump of grass that reaches an animal's flank."""
    sheet = Sheet((-0.6, -0.06), (0.6, 1.05), resolution)
    _ground_shade(sheet, 0.28)
    for tip in _blades(sheet, 26, 0.95, palette.grass, rng)[::3]:
        sheet.ellipse(tip, (0.012, 0.05), mix(palette.grass[1], PETALS[0], 0.4), 40 * tip[0])
    return sheet


def tuft(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a low tuft of grass."""
    sheet = Sheet((-0.1, 0), (0.1, 0.16), resolution)
    _blades(sheet, 8, 0.15, palette.grass, rng)
    return sheet


def flowers(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a low tuft in bloom."""
    sheet = Sheet((-0.12, 0), (0.12, 0.19), resolution)
    petals = PETALS[rng.integers(len(PETALS))]
    for tip in _blades(sheet, 7, 0.16, palette.grass, rng)[::2]:
        sheet.ellipse(tip, (0.016, 0.013), petals)
    return sheet


def trunk(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint the trunk of a tree whose crown is out of the picture."""
    height = 12  # out of sight even in a portrait frame
    sheet = Sheet((-0.22, -0.05), (0.22, height), resolution)
    _ground_shade(sheet, 0.21)
    y = height * np.linspace(0, 1, 18) ** 2
    x = 0.04 * np.sin(1.4 * y + rng.uniform(0, 2 * np.pi))
    widths = 0.1 + 0.06 * np.exp(-5 * y)
    for aside, share, light in ((0, 1, 0), (-0.25, 0.7, 0.45), (-0.5, 0.3, 0.9)):
        path = np.column_stack([x + aside * widths, y])
        sheet.stroke(path, share * widths, mix(*palette.bark, light))
    for aside, level in rng.uniform((-0.08, 0.1), (0.08, height), (110, 2)):
        furrow = (np.interp(level, y, x) + aside, level)
        sheet.ellipse(furrow, (0.004, rng.uniform(0.04, 0.12)), mix(palette.bark[0], BLACK, 0.15))
    return sheet


def cloud(palette: Palette, resolution: float, rng: np.random.Generator) -> Sheet:
    """Paint a flat-bottomed cloud, high above its place on the ground."""
    base = rng.uniform(2.2, 3.2)
    sheet = Sheet((-1.2, base), (1.2, base + 0.7), resolution)
    for x in np.linspace(-0.75, 0.75, 5):
        radius = rng.uniform(0.3, 0.42) * (1 - 0.6 * abs(x))
        sheet.ellipse(
            (x, base + 0.4 * radius), (1.4 * radius, radius), mix(palette.sky[1], WHITE, 0.8)
        )
    return sheet
