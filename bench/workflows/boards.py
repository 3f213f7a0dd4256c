"""Choosing the boards of a command: datasets, protocols and reference frames."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.datasets.layouts import LAYOUTS
from faunabench.bench.datasets.midpoints import with_midpoints
from faunabench.bench.formats.places import ClipOutline
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.protocols import EACH, find_protocol

Names = str | Sequence[str]
Sources = str | Path | Sequence[str | Path]


def listed(sources: Sources) -> list[str | Path]:
    """One name or path, or several, as a list."""
    return [sources] if isinstance(sources, str | Path) else list(sources)


def check_limit(limit: int | None) -> None:
    """Refuse a limit that leaves no clip."""
    if limit is not None and limit < 1:
        raise InputError("the limit must be at least 1")


def split_names(names: Names) -> list[str]:
    """Names that may be repeated or joined with commas, each once."""
    items = [names] if isinstance(names, str) else names
    parts = (part.strip() for item in items for part in item.split(","))
    return list(dict.fromkeys(filter(None, parts)))


def choose_boards(
    datasets: Sources,
    protocols: Names,
    references: Names | None,
    split: str | None,
    limit: int | None,
    progress: Progress,
    midpoints: Names = (),
    trust_predictions: bool = False,
) -> list[Evaluator]:
    """An evaluator for each dataset, protocol and reference frame.

    Without `references`, the first frame is prompted and, in a lab's own labels, each frame too.
    """
    sources = listed(datasets)
    chosen = dict.fromkeys(map(find_protocol, split_names(protocols)))
    frames = [name.lower() for name in split_names("first" if references is None else references)]
    if not (sources and chosen and frames):
        raise InputError("name at least one dataset, protocol and reference frame")
    check_limit(limit)
    located = {folder.resolve(): record for record, folder in map(locate, sources)}
    evaluators, layouts = [], []
    for folder, record in located.items():
        layouts.append(record.name)
        copies = layouts.count(record.name)
        alias = f"{record.name}-{copies}" if copies > 1 else None
        splits = {
            protocol: split or (protocol.split if protocol.split in record.splits else None)
            for protocol in chosen
        }
        loaded = {
            name: read_dataset(record, folder, name, progress, trust_predictions)
            for name in set(splits.values())
        }
        for protocol, name in splits.items():
            dataset = replace(loaded[name].limited(limit), alias=alias)
            dataset = with_midpoints(dataset, split_names(midpoints))
            prompted = frames if protocol.prompts else frames[:1]
            evaluators += [Evaluator(dataset, protocol, each) for each in prompted]
            if protocol.prompts and references is None and LAYOUTS[record.name].own:
                # Neighbouring labelled frames may have no point in common.
                with suppress(InputError):
                    evaluators.append(Evaluator(dataset, protocol, EACH))
    return evaluators


def choose_one_board(
    dataset: str | Path,
    protocol: str,
    reference: str,
    split: str | None,
    limit: int | None,
    progress: Progress,
    trust_predictions: bool,
) -> Evaluator:
    """The board of a method that runs elsewhere."""
    if len(split_names(protocol)) > 1 or len(split_names(reference)) > 1:
        raise InputError("name one protocol and one reference frame")
    if reference.strip().lower() == EACH:
        raise InputError("with --reference each, the prompts would give the answers away")
    if not find_protocol(protocol.strip()).prompts:
        raise InputError(f"{protocol} has no prompts to export or to answer; use another protocol")
    return choose_boards(
        dataset, protocol, reference, split, limit, progress, (), trust_predictions
    )[0]


def outlines(dataset: Dataset) -> list[ClipOutline]:
    """Every clip of the dataset's split, since a file may speak of those beyond `--limit`."""
    whole = read_dataset(
        dataset.record, dataset.folder, dataset.split, SILENT, dataset.trusted_predictions
    )
    return [
        ClipOutline(clip.name, clip.frames, tuple(animal.name for animal in clip.animals))
        for clip in whole.clips
    ]
