"""An individual's coat, painted once on a side view of the resting body.

Every point of the skin looks its colour up at its resting (x, y), so markings stay on the
body part as it moves and run on across the joints.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from faunabench.bench.datasets.synthetic.anatomy import Colour, Pattern, Region
from faunabench.bench.datasets.synthetic.body import Body
from faunabench.bench.datasets.synthetic.canvas import Sheet, noise

MARGIN = 0.05
SWATCH = 0.08  # the side of a square of plain colour, in body units
# Half the width of the blend at a region's edge; the others are crisp.
SOFT_EDGES = {Region.BELLY: 0.03, Region.THROAT: 0.02, Region.SADDLE: 0.035, Region.SOCKS: 0.03}
CRISP_EDGE = 0.005
SPOT_SPACING = 0.062
STRIPE_SPACING = 0.11

# The two ends, as (x, y), and the radius of a capsule on the side view.
Patch = tuple[np.ndarray, np.ndarray, float]


@dataclass(frozen=True)
class Pelt:
    """A painted coat.

    Attributes:
        pixels: (h, w, 4) uint8 RGB, and in the last channel how smooth an outline is there.
        lookups: (P, 2, 4) for each part the affine map to pixels from a resting (x, y, z).
    """

    pixels: np.ndarray
    lookups: np.ndarray


def paint_pelt(body: Body, resolution: float, rng: np.random.Generator) -> Pelt:
    """Paint one individual's coat with `resolution` pixels to the body unit."""
    coat = body.species.coat
    low, high = (corner[:2] for corner in body.bounds())
    sheet = Sheet(low - (MARGIN, MARGIN + SWATCH), high + MARGIN, resolution)
    cv2.rectangle(sheet.pixels, (0, 0), sheet.size, coat.base, cv2.FILLED)
    for region, colour in coat.marks:
        for patch in _patches(body, region):
            _blend(sheet, patch, colour, SOFT_EDGES.get(region, CRISP_EDGE))
    if coat.pattern in _PATTERNS:
        _PATTERNS[coat.pattern](sheet, body, rng)
    _draw_mouth(sheet, body)
    _add_fur(sheet, high - low, coat.shag, rng)

    # Parts of one colour, such as eyes and horns, look up a swatch below the feet.
    lookups = np.zeros((len(body.parts), 2, 4))
    colours = list(dict.fromkeys(part.colour for part in body.parts if part.colour))
    centres = [low + np.array([SWATCH * i, -MARGIN - SWATCH / 2]) for i in range(len(colours))]
    for colour, centre in zip(colours, centres, strict=True):
        sheet.ellipse(centre, (SWATCH / 2, SWATCH / 2), colour)
    for lookup, part in zip(lookups, body.parts, strict=True):
        if part.colour:
            lookup[:, 3] = sheet.locate(centres[colours.index(part.colour)])
        else:
            lookup[:, [0, 1, 3]] = sheet.from_units[:2]
    return Pelt(sheet.pixels, lookups)


def _patches(body: Body, region: Region) -> list[Patch]:
    """Return the capsules that make up a region."""
    torso, head, legs = body.species.torso, body.species.head, body.species.legs
    rump, chest, skull, _ = body.rest.spine[:, :2]
    fore, hind = body.rest.legs[::2, :, :2]
    tip = body.rest.tail[-1, :2]
    up, ahead = np.array([0.0, 1.0]), np.array([1.0, 0.0])
    waist = (rump + chest) / 2
    eye = (body.landmarks[0].position[:2] - skull) / head.radius
    reach = head.muzzle_reach

    def on_head(start: tuple[float, float], end: tuple[float, float], radius: float) -> list[Patch]:
        ends = skull + head.radius * np.array([start, end])
        return [(ends[0], ends[1], head.radius * radius)]

    def along_flank(drop: float, radius: float) -> list[Patch]:
        middle, half = waist - up * drop * torso.waist, 0.25 * (chest - rump)
        return [(middle - half, middle + half, radius * torso.waist)]

    bib = chest + torso.chest * np.array([1.0, -0.2])
    return {
        Region.BELLY: along_flank(1.15, 0.65),
        Region.FLANK_LINE: along_flank(0.3, 0.17),
        Region.THROAT: [(bib, skull + head.radius * np.array([0.2, -1.0]), 0.42 * torso.chest)],
        Region.SADDLE: [
            (rump + up * torso.rump * 0.8, waist + up * torso.waist * 0.7, torso.waist)
        ],
        Region.SHOULDER_BAND: [(fore[1], chest + torso.chest * (up - 0.3 * ahead), 0.15)],
        Region.LEGS: [(leg[1], leg[3], 1.9 * legs.elbow) for leg in (fore, hind)],
        Region.SOCKS: [(leg[2] - up * 0.04, leg[3], 0.12) for leg in (fore, hind)],
        Region.TAIL_TIP: [(tip, tip - ahead, 0.2 * body.species.tail.length)],
        Region.FACE: on_head((1.02, 0.2), (0.95, -0.5), 0.56),
        Region.MUZZLE: on_head((1.15, -0.52), (reach + 0.3, -0.45), 0.52),
        Region.CHEEKS: on_head((0.2, -0.75), (reach + 0.2, -0.85), 0.5),
        Region.EYE_PATCH: on_head((eye[0] - 0.04, eye[1]), (eye[0] - 0.1, eye[1] - 0.2), 0.16),
        Region.TEAR_LINE: on_head((eye[0] + 0.08, eye[1]), (0.98, -0.55), 0.05),
    }[region]


def _blend(sheet: Sheet, patch: Patch, colour: Colour, edge: float) -> None:
    """Colour a capsule, fading across `edge` units on either side of its outline."""
    ends = sheet.locate(patch[:2]).astype(np.float32)
    radius, edge = float(patch[2] * sheet.resolution), edge * sheet.resolution
    left, top = np.maximum(ends.min(axis=0) - radius - edge, 0).astype(int)
    right, bottom = np.minimum(ends.max(axis=0) + radius + edge + 1, sheet.size).astype(int)
    x = np.arange(left, right, dtype=np.float32) - ends[0, 0]
    y = np.arange(top, bottom, dtype=np.float32)[:, None] - ends[0, 1]
    axis = ends[1] - ends[0]
    along = np.clip((x * axis[0] + y * axis[1]) / (axis @ axis), 0, 1)
    distance = np.hypot(x - along * axis[0], y - along * axis[1])
    share = np.clip((radius - distance) / (2 * edge) + 0.5, 0, 1).astype(np.float32)
    window = sheet.pixels[top:bottom, left:right]
    paint = np.tile(np.array([*colour, 0], np.uint8), (*share.shape, 1))
    window[:] = cv2.blendLinear(paint, window, share, 1 - share)


def _draw_stripes(sheet: Sheet, body: Body, rng: np.random.Generator) -> None:
    species = body.species
    rump, _, skull, _ = body.rest.spine[:, :2]
    along = np.linspace(0, 1, 7)

    def stripe(start: np.ndarray, run: tuple[float, float], width: float) -> None:
        path = start + np.outer(along, run) + rng.normal(0, 0.4 * width, (len(along), 2))
        sheet.stroke(
            path, width * np.sin(np.pi * along) ** 0.7 + 0.001, species.coat.pattern_colour
        )

    top = rump[1] + 1.6 * species.torso.rump
    for x in np.arange(body.rest.tail[-1, 0], skull[0] - species.head.radius, STRIPE_SPACING):
        stripe(np.array([x, top]), (rng.normal(0, 0.03), -rng.uniform(0.34, 0.5)), 0.013)
        lower = np.array([x + STRIPE_SPACING / 2, rump[1] + rng.uniform(0, 0.1)])
        stripe(lower, (rng.normal(0, 0.02), -0.24), 0.006)
    for leg in body.rest.legs[::2]:
        for y in np.arange(0.15, leg[1, 1] + 0.03, 0.8 * STRIPE_SPACING):
            x = np.interp(y, leg[::-1, 1], leg[::-1, 0])
            stripe(np.array([x - 0.12, y]), (rng.uniform(0.14, 0.22), rng.normal(0, 0.02)), 0.006)
    # In skull radii: two on the cheek and two across the brow.
    for start, run in [
        ((-0.35, 0.7), (0.2, -1.4)),
        ((0.1, 0.45), (0.25, -1.0)),
        ((0.15, 1.1), (0.1, -0.5)),
        ((0.55, 0.95), (-0.05, -0.42)),
    ]:
        radius = species.head.radius
        stripe(skull + radius * np.array(start), (radius * run[0], radius * run[1]), 0.005)


def _draw_spots(sheet: Sheet, body: Body, rng: np.random.Generator) -> None:
    low, high = body.bounds()
    skull = body.rest.spine[2]
    for row, y in enumerate(np.arange(0.1, high[1], 0.87 * SPOT_SPACING)):
        for x in np.arange(low[0] + row % 2 * SPOT_SPACING / 2, skull[0], SPOT_SPACING):
            radius = rng.uniform(0.009, 0.016) * min(1, 0.55 + y)
            centre = rng.normal((x, y), 0.14 * SPOT_SPACING)
            sheet.ellipse(centre, (radius, radius), body.species.coat.pattern_colour)


def _draw_patches(sheet: Sheet, body: Body, rng: np.random.Generator) -> None:
    field = noise(rng, (9, 6), sheet.size) + 0.2 * noise(rng, (30, 20), sheet.size)
    # Cattle keep pale shins and, here, a pale face against which the eyes can be seen.
    knee = sheet.locate(body.rest.legs[0, 1, :2])[1]
    skull = sheet.locate(body.rest.spine[2, :2])[0]
    rows, columns = np.ogrid[: sheet.size[1], : sheet.size[0]]
    field -= (
        np.maximum(rows - knee, 0) * 8 + np.maximum(columns - skull, 0) * 40
    ) / sheet.resolution
    sheet.pixels[field > 0.1] = (*body.species.coat.pattern_colour, 0)


def _draw_mouth(sheet: Sheet, body: Body) -> None:
    head = body.species.head
    lip = -0.36 - 0.4 * head.muzzle_radius
    corner = 0.35 + 0.4 * head.muzzle_reach
    line = np.array(
        [(corner, lip + 0.03), (corner + 0.2, lip - 0.03), (head.muzzle_reach + 1, lip)]
    )
    sheet.stroke(body.rest.spine[2, :2] + head.radius * line, [0.001, 0.002, 0.002], (70, 50, 46))


def _add_fur(sheet: Sheet, extent: np.ndarray, shag: float, rng: np.random.Generator) -> None:
    """Mottle the colours, and keep the tufts in the last channel for roughening outlines."""

    def grain(length: float, height: float) -> np.ndarray:
        return noise(rng, (int(extent[0] / length), int(extent[1] / height)), sheet.size)

    tufts = grain(0.018, 0.026)
    light = 0.035 * grain(0.16, 0.16) + (0.015 + 0.035 * shag) * (tufts + 0.7 * grain(0.009, 0.02))
    # Some of the mottling is added, or it would vanish on a black coat.
    channels = [
        cv2.convertScaleAbs(channel + light * (0.7 * channel.astype(np.float32) + 55))
        for channel in cv2.split(sheet.pixels)[:3]
    ]
    smoothness = cv2.convertScaleAbs(np.maximum(255 - shag * np.clip(128 + 110 * tufts, 0, 255), 0))
    sheet.pixels = cv2.merge([*channels, smoothness])


_PATTERNS = {
    Pattern.STRIPES: _draw_stripes,
    Pattern.SPOTS: _draw_spots,
    Pattern.PATCHES: _draw_patches,
}
