"""The catalogue: two species in each of six families."""

from faunabench.bench.datasets.synthetic.anatomy import (
    Coat,
    Colour,
    Growth,
    Habitat,
    Head,
    Legs,
    Neck,
    Pattern,
    Region,
    Species,
    Tail,
    Torso,
)

CREAM = (246, 238, 222)
CHARCOAL = (48, 45, 50)
DARK_BROWN = (64, 44, 36)
PINK = (226, 168, 156)
STUB_TAIL = Tail(length=0.09, radii=(0.05, 0.05), angle=-35)
NO_TAIL = Tail(length=0.01, radii=(0.015, 0.015), angle=0)


def _round_ears(radius: float, colour: Colour, lining: Colour | None = None) -> Growth:
    path = ((-0.25, 0.72, 0.58), (-0.27, 0.9, 0.68))
    return Growth(path=path, radii=(radius, radius * 0.92), colour=colour, lining=lining)


def _primate_ears(radius: float, colour: Colour, lining: Colour) -> Growth:
    path = ((-0.15, -0.02, 0.95), (-0.2, 0.14, 1.02))
    return Growth(path=path, radii=(radius * 0.8, radius), colour=colour, lining=lining)


def _leaf_ears(lift: float, colour: Colour) -> Growth:
    path = ((-0.4, 0.4, 0.7), (-0.6, 0.4 + lift / 2, 1.25), (-0.8, 0.4 + lift, 1.8))
    return Growth(path=path, radii=(0.16, 0.3, 0.08), colour=colour, lining=PINK)


DOG = Species(
    name="dog",
    family="Canidae",
    habitats=(Habitat.MEADOW, Habitat.AUTUMN, Habitat.SNOW),
    torso=Torso(length=0.68, chest=0.195, waist=0.15, rump=0.155),
    legs=Legs(front=0.62, hind=0.63, elbow=0.06, ankle=0.036),
    neck=Neck(length=0.34, angle=45, radius=0.11),
    head=Head(radius=0.135, muzzle_reach=1.5, muzzle_radius=0.44, nose=0.22),
    ears=Growth(
        path=((-0.25, 0.7, 0.65), (-0.35, 0.1, 1.0), (-0.3, -0.55, 1.05)),
        radii=(0.24, 0.38, 0.27),
        colour=(112, 68, 40),
    ),
    tail=Tail(length=0.42, radii=(0.04, 0.04, 0.016), angle=20, curl=65),
    coat=Coat(
        base=(200, 140, 76),
        marks=(
            (Region.SADDLE, DARK_BROWN),
            (Region.THROAT, CREAM),
            (Region.SOCKS, CREAM),
            (Region.MUZZLE, CREAM),
            (Region.TAIL_TIP, CREAM),
        ),
    ),
)
FOX = Species(
    name="fox",
    family="Canidae",
    habitats=(Habitat.MEADOW, Habitat.FOREST, Habitat.SNOW),
    torso=Torso(length=0.66, chest=0.165, waist=0.145, rump=0.15),
    legs=Legs(front=0.5, hind=0.52, elbow=0.046, ankle=0.027),
    neck=Neck(length=0.3, angle=32, radius=0.11),
    head=Head(radius=0.132, muzzle_reach=1.65, muzzle_radius=0.22, nose=0.16),
    ears=Growth(
        path=((-0.25, 0.7, 0.5), (-0.25, 1.75, 0.8)),
        radii=(0.42, 0.05),
        colour=(130, 62, 32),
        lining=CREAM,
    ),
    tail=Tail(length=0.62, radii=(0.04, 0.09, 0.105, 0.085, 0.025), angle=-35, curl=35),
    coat=Coat(
        base=(224, 116, 44),
        marks=(
            (Region.THROAT, CREAM),
            (Region.CHEEKS, CREAM),
            (Region.SOCKS, DARK_BROWN),
            (Region.TAIL_TIP, CREAM),
        ),
        shag=0.7,
    ),
)
TIGER = Species(
    name="tiger",
    family="Felidae",
    habitats=(Habitat.FOREST, Habitat.SNOW, Habitat.MEADOW),
    torso=Torso(length=0.92, chest=0.22, waist=0.195, rump=0.19),
    legs=Legs(front=0.64, hind=0.65, elbow=0.085, ankle=0.055),
    neck=Neck(length=0.34, angle=20, radius=0.145),
    head=Head(radius=0.175, muzzle_reach=0.85, muzzle_radius=0.46, nose_colour=(150, 84, 80)),
    ears=_round_ears(0.28, (120, 66, 34), CREAM),
    tail=Tail(length=0.72, radii=(0.04, 0.033, 0.033), angle=-62, curl=105),
    coat=Coat(
        base=(232, 138, 48),
        marks=(
            (Region.BELLY, CREAM),
            (Region.THROAT, CREAM),
            (Region.CHEEKS, CREAM),
            (Region.MUZZLE, CREAM),
        ),
        pattern=Pattern.STRIPES,
    ),
)
CHEETAH = Species(
    name="cheetah",
    family="Felidae",
    habitats=(Habitat.SAVANNA, Habitat.MEADOW),
    torso=Torso(length=0.82, chest=0.185, waist=0.125, rump=0.14),
    legs=Legs(front=0.7, hind=0.72, elbow=0.054, ankle=0.032),
    neck=Neck(length=0.33, angle=28, radius=0.09),
    head=Head(radius=0.122, muzzle_reach=0.85, muzzle_radius=0.46),
    ears=_round_ears(0.26, (160, 116, 60), DARK_BROWN),
    tail=Tail(length=0.72, radii=(0.03, 0.026, 0.034), angle=-60, curl=90),
    coat=Coat(
        base=(230, 182, 104),
        marks=(
            (Region.BELLY, CREAM),
            (Region.THROAT, CREAM),
            (Region.MUZZLE, CREAM),
            (Region.TEAR_LINE, CHARCOAL),
        ),
        pattern=Pattern.SPOTS,
        shag=0.15,
    ),
)
GORILLA = Species(
    name="gorilla",
    family="Hominidae",
    habitats=(Habitat.FOREST, Habitat.MEADOW),
    torso=Torso(length=0.54, chest=0.27, waist=0.235, rump=0.2),
    legs=Legs(front=0.8, hind=0.55, elbow=0.108, ankle=0.072, flat_footed=True),
    neck=Neck(length=0.3, angle=28, radius=0.16),
    head=Head(radius=0.165, muzzle_reach=0.62, muzzle_radius=0.58, eye_angle=24, crest=0.42),
    ears=_primate_ears(0.16, (84, 80, 86), CHARCOAL),
    tail=NO_TAIL,
    coat=Coat(
        base=(62, 60, 68),
        marks=((Region.SADDLE, (160, 162, 172)), (Region.FACE, (128, 122, 128))),
        shag=0.7,
    ),
)
CHIMPANZEE = Species(
    name="chimpanzee",
    family="Hominidae",
    habitats=(Habitat.FOREST, Habitat.SAVANNA),
    torso=Torso(length=0.54, chest=0.2, waist=0.18, rump=0.16),
    legs=Legs(front=0.76, hind=0.58, elbow=0.072, ankle=0.05, flat_footed=True),
    neck=Neck(length=0.27, angle=30, radius=0.11),
    head=Head(radius=0.145, muzzle_reach=0.72, muzzle_radius=0.55, nose=0.12, eye_angle=24),
    ears=_primate_ears(0.3, (206, 164, 134), (150, 108, 88)),
    tail=NO_TAIL,
    coat=Coat(base=(66, 54, 50), marks=((Region.FACE, (210, 170, 140)),), shag=0.8),
)
MONKEY = Species(
    name="monkey",
    family="Cercopithecidae",
    habitats=(Habitat.FOREST, Habitat.AUTUMN, Habitat.SNOW),
    torso=Torso(length=0.6, chest=0.165, waist=0.145, rump=0.145),
    legs=Legs(front=0.56, hind=0.57, elbow=0.056, ankle=0.034, flat_footed=True),
    neck=Neck(length=0.24, angle=35, radius=0.1),
    head=Head(radius=0.135, muzzle_reach=0.72, muzzle_radius=0.44, nose=0.11, eye_angle=23),
    ears=_primate_ears(0.25, PINK, (170, 110, 100)),
    tail=Tail(length=0.7, radii=(0.032, 0.022, 0.018), angle=60, curl=-130),
    coat=Coat(
        base=(166, 132, 92),
        marks=((Region.BELLY, (214, 198, 170)), (Region.THROAT, CREAM), (Region.FACE, PINK)),
        shag=0.7,
    ),
)
SPIDER_MONKEY = Species(
    name="spider monkey",
    family="Cercopithecidae",
    habitats=(Habitat.FOREST, Habitat.MEADOW),
    torso=Torso(length=0.52, chest=0.13, waist=0.135, rump=0.115),
    legs=Legs(front=0.68, hind=0.66, elbow=0.042, ankle=0.028, flat_footed=True),
    neck=Neck(length=0.22, angle=32, radius=0.07),
    head=Head(radius=0.11, muzzle_reach=0.7, muzzle_radius=0.44, nose=0.11, eye_angle=23),
    ears=_primate_ears(0.2, DARK_BROWN, CHARCOAL),
    tail=Tail(length=0.85, radii=(0.036, 0.027, 0.017), angle=35, curl=215),
    coat=Coat(
        base=(124, 76, 46),
        marks=(
            (Region.BELLY, (208, 164, 108)),
            (Region.SOCKS, CHARCOAL),
            (Region.TAIL_TIP, CHARCOAL),
            (Region.FACE, (214, 176, 150)),
        ),
        shag=0.9,
    ),
)
PANDA = Species(
    name="panda",
    family="Ursidae",
    habitats=(Habitat.FOREST, Habitat.MEADOW, Habitat.AUTUMN),
    torso=Torso(length=0.66, chest=0.27, waist=0.285, rump=0.265),
    legs=Legs(front=0.58, hind=0.58, elbow=0.112, ankle=0.08, flat_footed=True),
    neck=Neck(length=0.36, angle=12, radius=0.18),
    head=Head(radius=0.21, muzzle_reach=0.92, muzzle_radius=0.38, nose=0.16, eye_angle=39),
    ears=_round_ears(0.29, CHARCOAL),
    tail=STUB_TAIL,
    coat=Coat(
        base=CREAM,
        marks=(
            (Region.LEGS, CHARCOAL),
            (Region.SHOULDER_BAND, CHARCOAL),
            (Region.EYE_PATCH, CHARCOAL),
        ),
        shag=0.55,
    ),
)
POLAR_BEAR = Species(
    name="polar bear",
    family="Ursidae",
    habitats=(Habitat.SNOW, Habitat.SNOW, Habitat.AUTUMN),
    torso=Torso(length=0.78, chest=0.255, waist=0.275, rump=0.275),
    legs=Legs(front=0.64, hind=0.67, elbow=0.112, ankle=0.08, flat_footed=True),
    neck=Neck(length=0.46, angle=6, radius=0.145),
    head=Head(radius=0.155, muzzle_reach=1.3, muzzle_radius=0.44, nose=0.23, pitch=-16),
    ears=_round_ears(0.23, (236, 226, 202), (170, 156, 138)),
    tail=STUB_TAIL,
    coat=Coat(base=(244, 236, 214), marks=((Region.BELLY, (224, 208, 172)),), shag=0.7),
)
COW = Species(
    name="cow",
    family="Bovidae",
    habitats=(Habitat.MEADOW, Habitat.AUTUMN),
    torso=Torso(length=0.86, chest=0.265, waist=0.28, rump=0.25),
    legs=Legs(front=0.7, hind=0.73, elbow=0.075, ankle=0.042, hooves=DARK_BROWN),
    neck=Neck(length=0.44, angle=22, radius=0.13),
    head=Head(
        radius=0.142,
        muzzle_reach=1.5,
        muzzle_radius=0.64,
        nose=0.56,
        pitch=-30,
        eye_angle=52,
        nose_colour=PINK,
    ),
    ears=_leaf_ears(0.1, CHARCOAL),
    horns=Growth(
        path=((-0.25, 0.75, 0.45), (-0.25, 1.05, 0.95), (-0.15, 1.55, 1.0)),
        radii=(0.18, 0.14, 0.04),
        colour=(226, 210, 172),
    ),
    tail=Tail(length=0.58, radii=(0.026, 0.016, 0.016, 0.02, 0.042), angle=-60, curl=-35),
    coat=Coat(
        base=CREAM,
        marks=((Region.TAIL_TIP, CHARCOAL),),
        pattern=Pattern.PATCHES,
        pattern_colour=CHARCOAL,
        shag=0.1,
    ),
)
ANTELOPE = Species(
    name="antelope",
    family="Bovidae",
    habitats=(Habitat.SAVANNA, Habitat.MEADOW),
    torso=Torso(length=0.64, chest=0.175, waist=0.17, rump=0.165),
    legs=Legs(front=0.72, hind=0.75, elbow=0.044, ankle=0.023, hooves=CHARCOAL),
    neck=Neck(length=0.46, angle=55, radius=0.065),
    head=Head(radius=0.095, muzzle_reach=1.7, muzzle_radius=0.4, pitch=-22, eye_angle=52),
    ears=_leaf_ears(0.8, (196, 136, 76)),
    horns=Growth(
        path=((0.0, 0.8, 0.35), (-0.45, 1.9, 0.6), (-1.1, 2.7, 0.8), (-1.2, 3.6, 0.65)),
        radii=(0.2, 0.17, 0.12, 0.05),
        colour=DARK_BROWN,
    ),
    tail=Tail(length=0.22, radii=(0.028, 0.03, 0.016), angle=-40, curl=-25),
    coat=Coat(
        base=(204, 140, 76),
        marks=(
            (Region.BELLY, CREAM),
            (Region.FLANK_LINE, DARK_BROWN),
            (Region.CHEEKS, CREAM),
            (Region.TAIL_TIP, CHARCOAL),
        ),
        shag=0.1,
    ),
)

# Any six in a row cover all six families, so a small dataset can still hold one out.
SPECIES: tuple[Species, ...] = (
    *(DOG, TIGER, GORILLA, MONKEY, PANDA, COW),
    *(FOX, CHEETAH, CHIMPANZEE, SPIDER_MONKEY, POLAR_BEAR, ANTELOPE),
)
