"""What can be changed about `follow`. The defaults are in its YAML record."""

from dataclasses import dataclass

from faunabench.methods.follow.cues import Corrector


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The first four trade speed, accuracy and delay; the others switch a stage off.

    Attributes:
        patches: How many the backbone sees of each animal on each frame.
        prompt_views: How many times a prompted frame is sampled, at different scales.
        causal: Whether a frame is answered from it and earlier frames alone.
        batch: Frames that go through the backbone at once. 0 chooses for the device.
        search: Look at the whole frame when the animal is lost.
        turn: Turn the crop with the animal where that matches better.
        whiten: Compare keypoints by what varies across the animal.
        propagate: Carry each keypoint's heatmap on from the frame before.
        steady: Fuse matches with optical flow.
        corrector: Adds to the keypoints' scores. It is `follow-trained`'s, and not for users.
    """

    patches: int
    prompt_views: int
    causal: bool
    batch: int
    search: bool
    turn: bool
    whiten: bool
    propagate: bool
    steady: bool
    corrector: Corrector | None = None

    def __post_init__(self) -> None:
        for name, low, high in (("patches", 64, 3000), ("prompt_views", 1, 8), ("batch", 0, 64)):
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"{name} must be from {low} to {high}")
