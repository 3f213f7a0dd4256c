"""`bench train`: make a checkpoint for a trainable method."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from faunabench.bench.core import InputError
from faunabench.bench.datasets.catalogue import DEFAULT_DATASET, locate
from faunabench.bench.datasets.families import families_in
from faunabench.bench.runtime.configs import shipped
from faunabench.bench.runtime.files import check_writable, file_name, write_text
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.tracking.discovery import find_method, known_methods
from faunabench.bench.tracking.methods import Method, apply_settings
from faunabench.bench.tracking.preparation import compute_for, prepare
from faunabench.bench.training.courses import Syllabus
from faunabench.bench.training.jobs import Job
from faunabench.bench.training.lineage import Lineage, read_lineage
from faunabench.bench.workflows.boards import Sources, listed
from faunabench.bench.workflows.provenance import method_card
from faunabench.reports.site import render_site

_RECORD, _SITE = "method.yaml", "site"


@dataclass(frozen=True)
class Trained:
    """A finished training.

    Attributes:
        record: A method's record that uses the checkpoint, for `--method`. Only built-in methods
            get one; others take `--set checkpoint=PATH`.
        page: Shows the curves.
    """

    checkpoint: Path
    record: Path | None
    page: Path
    lineage: Lineage


def train(
    method: str,
    datasets: Sources = DEFAULT_DATASET,
    out: str | Path | None = None,
    *,
    split: str | None = None,
    without: str | None = None,
    preset: str | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Trained | None:
    """Train, or go on with the same training. The arguments not listed here are those of `run`.

    Args:
        method: One name, or `file.yaml`.
        datasets: Labelled clips or stills, whose skeletons may differ.
        out: The folder to write, by default `trained/<method>`.
        split: Of the first dataset, if not `train` or, where there is none, all of it.
        without: A family to leave out of training and validation.
        preset: One of the method's, if not its default.
        overwrite: Whether another training in that folder may be replaced.

    Returns:
        None for a dry run.
    """
    chosen = {name: x for name, x in (("preset", preset), ("seed", seed)) if x is not None}
    (selected,) = apply_settings([_trainable(method)], {**(settings or {}), **chosen})
    if not selected.is_untrained:
        raise InputError(f"{selected.name} has a checkpoint already; training starts without one")
    folder = Path(out) if out else Path("trained", file_name(selected.name))
    check_writable(folder)
    if not (sources := listed(datasets)):
        raise InputError("name at least one dataset")
    syllabus = Syllabus(sources[1:], progress)
    material = syllabus.material([syllabus.source(*locate(sources[0]), split)], None)
    if without:
        known = families_in(clip for each in material.sources for clip in each.training.clips)
        if without.capitalize() not in known:
            raise InputError(f"--without {without}: the data has {', '.join(sorted(known))}")
        material = syllabus.material(material.sources[:1], without.capitalize())

    compute = compute_for(selected, device, precision, runtime)
    prepared = prepare(selected, compute, progress, named=True, download=not dry_run)
    job = Job(prepared, material, folder)
    if not (overwrite or job.is_done or job.can_resume):
        _refuse_other_work(job)
    progress.note("It is trained already." if job.is_done else str(job.cost(set())))
    if dry_run:
        return None
    lineage = read_lineage(job.run(progress))
    assert lineage
    for name, text in render_site([], [method_card(selected, prepared.compute, [lineage])]).items():
        write_text(folder / _SITE / name, text)
    record = _write_record(selected, job) if method.lower() in shipped("methods") else None
    return Trained(job.checkpoint, record, folder / _SITE / "index.html", lineage)


def _trainable(name: str) -> Method:
    method = find_method(name)
    if method.record.training is None:
        others = [each.name for each in known_methods().values() if each.record.training]
        raise InputError(f"{method.name} is not trained; these are: {', '.join(others)}")
    return method


def _refuse_other_work(job: Job) -> None:
    folder = job.checkpoint.parent
    for path in (job.checkpoint, job.state_file, folder / _RECORD, folder / _SITE):
        if path.exists():
            raise InputError(
                f"{path} exists, and is not from a training with these data and settings. "
                "Name another folder with --out, or add --overwrite."
            )


def _write_record(method: Method, job: Job) -> Path:
    record, path = method.record, job.checkpoint.with_name(_RECORD)
    content = {
        "name": f"{method.name}@{path.resolve().parent.name}",
        "extends": method.name,
        "settings": record.settings,
        "backbone": record.backbone,
        "backbone_settings": record.backbone_settings,
        "training": {"checkpoint": job.checkpoint.name},
    }
    write_text(path, yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
    return path
