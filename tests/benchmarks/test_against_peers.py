"""`follow` beside TAPIR and CoTracker3 on one real clip. Random weights take as long as any."""

from dataclasses import replace

import pytest
import torch

from faunabench import Compute, Progress
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.scoring.protocols import PROTOCOLS
from faunabench.bench.scoring.trials import make_trials
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.pipeline import run_task
from faunabench.bench.tracking.preparation import prepare
from support.peers import PEERS, call_directly, located


@pytest.fixture(scope="module")
def task(real_data):
    dataset = read_dataset(*locate(real_data / "badja"), "tuning")
    trials = make_trials(dataset, PROTOCOLS["standard"], "first")
    return replace(
        next(each.task for each in trials if each.clip.name == "horsejump-low"), wanted=None
    )


@pytest.mark.parametrize("name", ["follow", "follow-fast"])
def test_ours(per_frame, task, name):
    method = prepare(find_method(name), choose_compute(), Progress(), named=True)
    tracker = method.load()
    per_frame(lambda: len(run_task(tracker, method.record.needs, task).tracks), rounds=3)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("name", ["tapir", "cotracker3"])
def test_theirs(per_frame, task, name, precision, own_cache, tmp_path, monkeypatch):
    checkpoint = call_directly(name, PEERS[name], tmp_path)[2]
    monkeypatch.syspath_prepend(located(PEERS[name])["source"])
    method = find_method(name).with_setting("weights", checkpoint)
    compute = Compute(choose_compute().device, precision)
    tracker = prepare(method, compute, Progress(), named=True).load()
    # The adapters keep to fp32, so reduced precision is put around upstream's own call.
    model = tracker.predictor if name == "cotracker3" else tracker.model
    forward = model.forward

    def reduced(*arguments, **options):
        with compute.autocast():
            outputs = forward(*arguments, **options)
        widen = lambda each: each.float() if each.is_floating_point() else each  # noqa: E731
        return torch.utils._pytree.tree_map_only(torch.Tensor, widen, outputs)

    monkeypatch.setattr(model, "forward", reduced)
    per_frame(lambda: len(run_task(tracker, method.record.needs, task).tracks))
