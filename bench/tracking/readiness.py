"""Whether a method can run on this machine, found without importing it and without the network."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.core.records import Component, Weights
from faunabench.bench.runtime.isolation.interpreter import Interpreter, Survey
from faunabench.bench.runtime.loading import split_loader
from faunabench.bench.runtime.source_digest import source_file
from faunabench.bench.runtime.weights import find_folder, find_weights
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.setups import Setup, read_backbone_weights, read_setup

UNASKED_DOWNLOAD_MEGABYTES = 100
CHECKPOINT_NAME = "model.safetensors"


@dataclass(frozen=True)
class Ready:
    """A method whose code is here.

    Attributes:
        method: With the weights that were set up for it, unless `--set` named others.
        interpreter: What it runs under. None if it runs in this process.
        survey: What is installed there.
        missing: The weights that are still to be downloaded.
    """

    method: Method
    interpreter: Interpreter | None
    survey: Survey
    missing: list[Weights]


def check_ready(method: Method, *, named: bool, device: str = "cpu") -> Ready:
    """Raise MethodUnavailableError, with the cause and the remedy, unless the method can run.

    Args:
        method: What to check.
        named: Whether the user asked for it by name, which allows a large download.
        device: Looked for under the method's own interpreter, if it has one.
    """
    if method.fault:
        raise MethodUnavailableError(method.name, method.fault, "Repair or remove its package.")
    try:
        setup = read_setup(method.record)
        if setup.source and not Path(setup.source).is_dir():
            raise InputError(f"its checkout {setup.source} is gone")
        method = _with_remembered_weights(method, setup)
        interpreter = Interpreter(setup.python, setup.source)
        survey = interpreter.survey([*_modules(method), "openvino"], device)
    except InputError as error:
        remedy = f"Run `bench setup {method.name} --forget`, and set it up again."
        raise MethodUnavailableError(method.name, str(error), remedy) from error
    _check_code(method, interpreter, survey)
    missing = list(_missing_weights(method))
    megabytes = sum(weights.megabytes for weights in missing)
    if megabytes > UNASKED_DOWNLOAD_MEGABYTES and not named:
        raise MethodUnavailableError(
            method.name,
            f"its weights ({megabytes:.0f} MB) are not downloaded",
            f"Run `bench setup {setup_name(method, missing[0])}`.",
        )
    isolated = method.record.needs.isolated or interpreter != Interpreter()
    return Ready(method, interpreter if isolated else None, survey, missing)


def local_weights(method: Method, component: Component) -> Path | None:
    """The component's checkpoint, if it has one and that is on this machine."""
    weights, own = component.weights, method.own_weights(component)
    if weights is None:
        return None
    if own is None and weights.repository:
        return find_weights(weights)
    path = own or Path(weights.file)
    file = path / Path(weights.file).name if path.is_dir() else path
    _insist_on(method, [file, *_companions(weights, file)])
    return file


def local_base(method: Method, component: Component) -> Path | None:
    """The folder of the model that the weights build on: the user's own, or else a cached one."""
    base = component.base
    if base is None:
        return None
    own = method.own_weights(component) and local_weights(method, component)
    if own and any((own.parent / Path(file).parts[0]).exists() for file in base.files):
        _insist_on(method, [own.parent / file for file in base.files])
        return own.parent
    return find_folder(base)


def local_checkpoint(method: Method) -> Path | None:
    """The trained model that the user named, as a file or as the folder of its training."""
    training = method.record.training
    if not (training and training.checkpoint):
        return None
    path = Path(training.checkpoint)
    file = path / CHECKPOINT_NAME if path.is_dir() else path
    _insist_on(method, [file])
    return file


def untrained_error(method: Method) -> MethodUnavailableError:
    """For a method that needs a checkpoint, where training was not asked for."""
    return MethodUnavailableError(
        method.name,
        "it has not been trained",
        f"Name it in `bench run --methods`, or run `bench train {method.name} --dataset …`.",
    )


def trains_unasked(method: Method) -> bool:
    """Whether it needs no training, or only a quick one."""
    training = method.record.training
    return training is None or training.unasked or not method.is_untrained


def check_trains_unasked(method: Method) -> None:
    """Raise that error unless it does."""
    if not trains_unasked(method):
        raise untrained_error(method)


def weight_files(method: Method, component: Component) -> list[Path]:
    """Every file of the component's weights that is on this machine."""
    files = []
    if component.weights and (file := local_weights(method, component)):
        files += [file, *_companions(component.weights, file)]
    if component.base and (folder := local_base(method, component)):
        files += [folder / name for name in component.base.files]
    return files


def setup_name(method: Method, weights: Weights) -> str:
    """The method whose setup covers these weights, even if `--set` chose the backbone."""
    backbone = method.backbone
    if backbone and weights in (backbone.weights, backbone.base):
        return f"match-{backbone.name}"
    return method.name


def _companions(weights: Weights, checkpoint: Path) -> list[Path]:
    return [checkpoint.with_name(Path(name).name) for name in weights.companions]


def _insist_on(method: Method, files: list[Path]) -> None:
    for file in files:
        if not file.is_file():
            raise MethodUnavailableError(method.name, f"{file} does not exist", "Correct the path.")


def _with_remembered_weights(method: Method, setup: Setup) -> Method:
    shared = read_backbone_weights(method.backbone.name) if method.backbone else None
    if shared and method.record.weights:
        method, shared = replace(method, backbone_weights_path=Path(shared)), None
    own = method.weights_path or setup.weights or shared
    return replace(method, weights_path=Path(own)) if own else method


def _missing_weights(method: Method) -> Iterator[Weights]:
    for component in method.components:
        if component.weights and not local_weights(method, component):
            yield component.weights
        if component.base and not local_base(method, component):
            yield component.base


def _modules(method: Method) -> list[str]:
    required = [name for component in method.components for name in component.requires]
    packages = method.upstream.packages if method.upstream else ()
    return list(dict.fromkeys(name.partition(".")[0] for name in (*packages, "numpy", *required)))


def _check_code(method: Method, interpreter: Interpreter, survey: Survey) -> None:
    name, upstream = method.name, method.upstream
    for component in method.components:
        if source_file(split_loader(component.loader)[0]) is None:
            raise MethodUnavailableError(
                name, f"{component.loader} was not found", "Correct `loader` in its record."
            )
    absent = [module for module in _modules(method) if module not in survey.modules]
    if upstream:
        folders = survey.modules.get(upstream.packages[0], [])
        if not any(Path(folder, upstream.landmark).is_file() for folder in folders):
            remedy = (
                f"Run `bench setup {name}`."
                if upstream.environment
                else f"Get it from {upstream.url}, then run `bench setup {name} --source FOLDER`."
            )
            raise MethodUnavailableError(name, f"its code ({upstream.name}) is not set up", remedy)
    if absent:
        cause = f"{interpreter.python or 'this environment'} lacks {', '.join(absent)}"
        remedy = f"Install that there, or run `bench setup {name} --python PATH` with another."
        if not interpreter.python and any(each.libraries for each in method.components):
            remedy = 'In a clone of faunabench, run `pip install ".[backbones]"`.'
        if upstream:
            packages = " ".join(upstream.pip_names.get(module, module) for module in absent)
            remedy = f"Run `pip install {packages}` there, or name another with `bench setup "
            remedy += f"{name} --python PATH`. See {upstream.url}."
        raise MethodUnavailableError(name, cause, remedy)
