"""The terms in which a species is described.

Lengths are in body units: an animal stands about one unit tall, whatever its real size.
Angles are in degrees above the horizontal.
"""

from dataclasses import dataclass
from enum import Enum, auto

Colour = tuple[int, int, int]
Vector = tuple[float, float, float]


class Habitat(Enum):
    """Where a clip is set."""

    MEADOW = auto()
    SAVANNA = auto()
    FOREST = auto()
    AUTUMN = auto()
    SNOW = auto()


class Pattern(Enum):
    """Markings that are drawn afresh for each individual."""

    PLAIN = auto()
    STRIPES = auto()
    SPOTS = auto()
    PATCHES = auto()


class Region(Enum):
    """A part of the coat that a species may colour differently."""

    BELLY = auto()
    THROAT = auto()
    SADDLE = auto()
    FLANK_LINE = auto()
    SHOULDER_BAND = auto()
    LEGS = auto()
    SOCKS = auto()
    TAIL_TIP = auto()
    FACE = auto()
    MUZZLE = auto()
    CHEEKS = auto()
    EYE_PATCH = auto()
    TEAR_LINE = auto()


@dataclass(frozen=True, kw_only=True)
class Torso:
    """The trunk: its length from hip to shoulder, and three radii."""

    length: float
    chest: float
    waist: float
    rump: float


@dataclass(frozen=True, kw_only=True)
class Legs:
    """Heights of the shoulder and hip joints, and the radius at the elbow and the ankle."""

    front: float
    hind: float
    elbow: float
    ankle: float
    flat_footed: bool = False
    hooves: Colour | None = None


@dataclass(frozen=True, kw_only=True)
class Neck:
    """The neck, from the chest to the centre of the skull."""

    length: float
    angle: float
    radius: float


@dataclass(frozen=True, kw_only=True)
class Head:
    """The skull's radius, and the face's proportions as multiples of it.

    Attributes:
        radius: Radius of the skull.
        muzzle_reach: Distance from the skull's centre to that of the muzzle's rounded end.
        muzzle_radius: Radius of that end.
        nose: Radius of the nose.
        pitch: How the head is carried.
        eye_angle: Degrees from straight ahead to each eye: small in apes, large in grazers.
        crest: How far the crown rises above the skull.
    """

    radius: float
    muzzle_reach: float
    muzzle_radius: float
    nose: float = 0.19
    pitch: float = -10
    eye_angle: float = 38
    crest: float = 0
    nose_colour: Colour = (36, 30, 32)


@dataclass(frozen=True, kw_only=True)
class Growth:
    """The right one of a pair of ears or horns, in skull radii from the skull's centre.

    Attributes:
        path: Points (forward, up, right) along its middle.
        radii: The radius at each point.
        colour: Its colour.
        lining: The colour inside an ear.
    """

    path: tuple[Vector, ...]
    radii: tuple[float, ...]
    colour: Colour
    lining: Colour | None = None


@dataclass(frozen=True, kw_only=True)
class Tail:
    """Radii from root to tip, the angle at the root, and the upward turn along the length."""

    length: float
    radii: tuple[float, ...]
    angle: float
    curl: float = 0


@dataclass(frozen=True, kw_only=True)
class Coat:
    """Colours in painting order; `shag` runs from 0 (sleek) to 1 (long fur)."""

    base: Colour
    marks: tuple[tuple[Region, Colour], ...] = ()
    pattern: Pattern = Pattern.PLAIN
    pattern_colour: Colour = (38, 30, 28)
    shag: float = 0.3


@dataclass(frozen=True, kw_only=True)
class Species:
    """All that is needed to draw one kind of animal; the names are APTv2's."""

    name: str
    family: str
    habitats: tuple[Habitat, ...]
    torso: Torso
    legs: Legs
    neck: Neck
    head: Head
    ears: Growth
    tail: Tail
    coat: Coat
    horns: Growth | None = None
