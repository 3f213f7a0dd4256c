"""What the site says about a method besides its scores."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class TrainingCard:
    """One checkpoint of a method. The curves have a value for each epoch, from the untrained 0."""

    data: str
    without: str | None
    preset: str
    seed: int
    seconds: float
    hardware: str
    best: int
    losses: list[float | None]
    validation_losses: list[float | None]
    scores: list[float | None]


@dataclass(frozen=True, kw_only=True)
class MethodCard:
    """A method's record, as it ran.

    Attributes:
        arguments: The options of `bench run` that name it and change its settings, if known.
        provenance: Facts about its run, by the term for each.
    """

    name: str
    kind: str
    description: str
    licence: str = ""
    citations: list[str] = field(default_factory=list)
    weights: str = ""
    trained_on: list[str] = field(default_factory=list)
    tuned_on: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    compute: str = ""
    trainings: list[TrainingCard] = field(default_factory=list)
    later_frames: bool = False
    arguments: list[str] = field(default_factory=list)
    provenance: dict[str, str] = field(default_factory=dict)

    @property
    def non_commercial(self) -> bool:
        return bool(re.search(r"(?i)non-?commercial|\bBY-NC\b", self.licence))

    @property
    def training_data(self) -> list[str]:
        """What its weights were made from, here or elsewhere."""
        return list(dict.fromkeys([*self.trained_on, *(each.data for each in self.trainings)]))
