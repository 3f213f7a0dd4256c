"""`follow-trained`: `follow` with a learned correction of its scores."""

from pathlib import Path
from typing import Any

from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.learning import read_design
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.correction import Correction
from faunabench.methods.follow.tracker import Follow


class FollowTrained(Follow):
    """Takes `follow`'s settings."""

    def __init__(
        self, backbone: Backbone, compute: Compute, checkpoint: Path, **settings: Any
    ) -> None:
        correction = Correction(**read_design(checkpoint))
        load_strictly(correction, checkpoint)
        super().__init__(backbone, compute, corrector=correction.to(backbone.device), **settings)
