"""Drawing keypoints, skeletons and boxes on an RGB picture."""

from collections.abc import Sequence

import cv2
import numpy as np

Colour = tuple[int, int, int]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE: tuple[Colour, ...] = (
    (240, 228, 66),
    (0, 158, 115),
    (204, 121, 167),
    (86, 180, 233),
    (230, 159, 0),
    (0, 114, 178),
    (213, 94, 0),
)
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_SHIFT = 4  # OpenCV takes positions in sixteenths of a pixel.
_FARTHEST = 2**20  # Keeps those within its integers.


def animal_colour(index: int) -> Colour:
    """The colour of the nth animal."""
    return PALETTE[index % len(PALETTE)]


def draw_pose(
    picture: np.ndarray,
    points: np.ndarray,
    colour: Colour,
    edges: Sequence[tuple[int, int]] = (),
    visible: np.ndarray | None = None,
    point_colours: Sequence[Colour] | None = None,
) -> None:
    """Draw one animal in place, with marks that grow with the picture.

    Args:
        picture: (height, width, 3) uint8.
        points: (keypoints, 2) x and y in its pixels. Those that are NaN are left out.
        edges: Pairs of keypoints to join.
        visible: (keypoints,). A hidden point is a ring, and has no edges.
        point_colours: One for each keypoint, if they are not to have the animal's.
    """
    placed = np.isfinite(points).all(axis=1)
    shown = placed if visible is None else placed & visible
    width, centres = _line_width(picture), _fixed_point(points)
    for start, end in edges:
        if shown[start] and shown[end]:
            cv2.line(picture, centres[start], centres[end], colour, width, cv2.LINE_AA, _SHIFT)
    radius = (2 + width) << _SHIFT
    for index in np.flatnonzero(placed).tolist():
        fill = point_colours[index] if point_colours else colour
        if shown[index]:
            rim = radius + (1 << _SHIFT)
            cv2.circle(picture, centres[index], rim, _BLACK, cv2.FILLED, cv2.LINE_AA, _SHIFT)
        thickness = cv2.FILLED if shown[index] else width
        cv2.circle(picture, centres[index], radius, fill, thickness, cv2.LINE_AA, _SHIFT)


def draw_box(picture: np.ndarray, box: np.ndarray, colour: Colour) -> None:
    """Draw left, top, right and bottom in place, unless they are NaN."""
    if np.isfinite(box).all():
        first, second = _fixed_point(box.reshape(2, 2))
        cv2.rectangle(picture, first, second, colour, _line_width(picture), cv2.LINE_AA, _SHIFT)


def draw_caption(picture: np.ndarray, text: str) -> None:
    """Write a line on a black strip in the top left corner, in place."""
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, 0.45 * _line_width(picture)
    (width, height), descent = cv2.getTextSize(text, font, scale, 1)
    picture[: height + descent + 6, : width + 8] = _BLACK
    cv2.putText(picture, text, (4, height + 3), font, scale, _WHITE, 1, cv2.LINE_AA)


def _line_width(picture: np.ndarray) -> int:
    return max(1, round(max(picture.shape[:2]) / 640))


def _fixed_point(points: np.ndarray) -> list[list[int]]:
    bounded = np.nan_to_num(points).clip(-_FARTHEST, _FARTHEST)
    return (bounded * (1 << _SHIFT)).round().astype(int).tolist()
