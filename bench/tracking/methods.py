"""A method as selected for a run: its record, its backbone and the user's changes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from faunabench.bench.core import InputError
from faunabench.bench.core.records import Component, MethodRecord, Needs, Training, Upstream
from faunabench.bench.runtime.configs import read_record, shipped, validate

_TRAINING_KEYS = ("preset", "seed", "checkpoint")


@dataclass(frozen=True)
class Method:
    """A record with its backbone looked up.

    Attributes:
        weights_path: The user's own copy of the weights (the backbone's, if the method has none).
        fault: Why a plug-in's record could not be read. It is listed, and the others still run.
        backbone_weights_path: The user's copy of the backbone's, if the method has weights too.
    """

    record: MethodRecord
    backbone: Component | None = None
    weights_path: Path | None = None
    fault: str | None = None
    upstream: Upstream | None = None
    backbone_weights_path: Path | None = None

    @classmethod
    def from_record(cls, record: MethodRecord) -> "Method":
        """Look up the record's upstream, and its backbone with the settings that it gives that."""
        upstream = backbone = None
        if record.upstream is not None:
            upstream = _shipped(Upstream, "upstream", record.upstream)
        if record.backbone is not None:
            backbone = _shipped(Component, "backbone", record.backbone)
            backbone = replace(backbone, settings=backbone.settings | record.backbone_settings)
        return cls(record, backbone, upstream=upstream)

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def components(self) -> list[Component]:
        return [self.record, self.backbone] if self.backbone else [self.record]

    @property
    def uses_torch(self) -> bool:
        return any("torch" in component.requires for component in self.components)

    @property
    def licence(self) -> str:
        """The terms of the method, and of its backbone where those differ."""
        return "; ".join(dict.fromkeys(component.licence for component in self.components))

    @property
    def settings(self) -> dict[str, Any]:
        """The values that `--set` can change, apart from the weights."""
        settings = dict(self.record.settings)
        if self.backbone:
            settings["backbone"] = self.backbone.name
            settings |= {f"backbone.{key}": value for key, value in self.backbone.settings.items()}
        return settings

    @property
    def weighted_component(self) -> Component | None:
        """The part whose weights `weights_path` stands in for."""
        return next((component for component in self.components if component.weights), None)

    @property
    def backbone_identity(self) -> dict[str, Any]:
        """The settings that choose the backbone and its features."""
        return {key: value for key, value in self.settings.items() if key.startswith("backbone")}

    @property
    def is_untrained(self) -> bool:
        """Whether it needs a checkpoint and has none."""
        return self.record.training is not None and self.record.training.checkpoint is None

    def own_weights(self, component: Component) -> Path | None:
        """The user's own copy of that part's weights."""
        if component is self.weighted_component:
            return self.weights_path
        return self.backbone_weights_path if component is self.backbone else None

    def accepts(self, key: str) -> bool:
        """Whether `--set` can change this key."""
        of_the_harness = {
            "weights": self.weighted_component is not None,
            "max_frames": self.record.needs.max_frames is not None,
            "timeout": True,
        }
        if key in _TRAINING_KEYS or key.startswith("training."):
            return key in self.settings or self.record.training is not None
        return key in self.settings or of_the_harness.get(key, False)

    def with_setting(self, key: str, value: Any) -> "Method":
        """A copy with one accepted key changed. Text is read as the type of the present value."""
        if key == "weights":
            return replace(self, weights_path=Path(value).expanduser())
        record, origin = self.record, f"--set {key}"
        if key not in self.settings:
            if record.training and key not in ("timeout", "max_frames"):
                training = _changed_training(record.training, key, value)
                return replace(self, record=replace(record, training=training))
            if key == "timeout":
                return replace(
                    self, record=validate(MethodRecord, asdict(record) | {key: value}, origin)
                )
            needs = validate(Needs, asdict(record.needs) | {key: value}, origin)
            return replace(self, record=replace(record, needs=needs))
        value = _like(self.settings[key], value, origin)
        if key == "backbone":
            known = _shipped(Component, "backbone", value).settings
            kept = {name: each for name, each in record.backbone_settings.items() if name in known}
            record = replace(record, backbone=value, backbone_settings=kept)
        elif key.startswith("backbone."):
            changed = {key.removeprefix("backbone."): value}
            record = replace(record, backbone_settings=record.backbone_settings | changed)
        else:
            record = replace(record, settings=record.settings | {key: value})
        return replace(Method.from_record(record), weights_path=self.weights_path)


def apply_settings(methods: Sequence[Method], settings: Mapping[str, Any]) -> list[Method]:
    """Apply each `key` to every method that has it, and each `method:key` to that method."""
    changed = list(methods)
    # The preset is chosen before any of its values is changed.
    for scoped_key, value in sorted(settings.items(), key=lambda x: not x[0].endswith("preset")):
        scope, _, key = scoped_key.rpartition(":")
        targets = [scope in ("", method.name) and method.accepts(key) for method in changed]
        if not any(targets):
            known = [f"{method.name}:{name}" for method in changed for name in method.settings]
            raise InputError(
                f"--set {scoped_key}: no selected method has this setting. "
                f"They have: {', '.join(known) or 'none'}"
            )
        changed = [
            method.with_setting(key, value) if targeted else method
            for method, targeted in zip(changed, targets, strict=True)
        ]
    return changed


def _changed_training(training: Training, key: str, value: Any) -> Training:
    """`training.KEY` is a field of the chosen preset, or one of its settings."""
    fields, origin = asdict(training), f"--set {key}"
    if key in _TRAINING_KEYS:
        fields[key] = str(Path(value).expanduser()) if key == "checkpoint" else value
    else:
        preset, name = fields["presets"][training.preset], key.removeprefix("training.")
        owner = preset["settings"] if name in preset["settings"] else preset
        owner[name] = _like(preset["settings"].get(name), value, origin)
    return validate(Training, fields, origin)


@cache
def _shipped(record: type[Any], kind: str, name: str) -> Any:
    known = shipped(f"{kind}s")
    if name not in known:
        raise InputError(f"unknown {kind} '{name}'; choose {', '.join(known)}")
    return read_record(record, known[name])


def _like(present: Any, value: Any, origin: str) -> Any:
    if isinstance(value, str) and not isinstance(present, str):
        try:
            value = yaml.safe_load(value)
        except yaml.YAMLError as error:
            raise InputError(f"{origin}: cannot read '{value}'") from error
    return value if present is None else validate(type(present), value, origin)
