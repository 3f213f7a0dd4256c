"""What an adapter and the harness add to the time spent inside upstream's own calls.

Both times come from one pass over a 640×480 video file, so the ratio holds on a busy machine.
"""

import sys
from dataclasses import replace

import pytest

from faunabench import Compute, Progress, open_frames
from faunabench.bench.runtime.loading import Blueprint
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.preparation import prepare
from faunabench.bench.tracking.session import loaded
from faunabench.bench.tracking.setups import Setup, write_setup
from support.media import sliding_texture, write_video
from support.peers import ESTIMATOR, PEERS, call_directly, located

CALLS = {
    "cotracker3": ["predictor.forward"],
    "cotracker3-online": ["predictor.forward"],
    "tapir": ["model.forward"],
    "bootstapir": ["model.forward"],
    "bootstapir-causal": [
        *("model.get_feature_grids", "model.get_query_features", "model.estimate_trajectories")
    ],
    "tapnext": ["model.forward"],
    "alltracker": ["model.forward_sliding"],
    "mmpose-rtmpose-m": ["inference_topdown"],
}
STOPWATCH = """
import sys, time

def Stopwatch(backbone, calls, log):
    for call in calls:
        part, _, name = call.rpartition(".")
        owner = getattr(backbone, part) if part else sys.modules[type(backbone).__module__]
        setattr(owner, name, timed(getattr(owner, name), log))
    return backbone

def timed(function, log):
    def call(*arguments, **options):
        start = time.perf_counter()
        result = function(*arguments, **options)
        seconds = time.perf_counter() - start
        with open(log, "a") as file:
            print(seconds, file=file)
        return result
    return call
"""


@pytest.mark.parametrize("name", CALLS)
def test_an_adapters_share(benchmark, name, own_cache, tmp_path, monkeypatch, capsys):
    method, peer = find_method(name), PEERS.get(name, ESTIMATOR)
    brief = replace(peer, frames=20 if peer is ESTIMATOR else min(peer.frames, 5))
    task, _, checkpoint = call_directly(name, brief, tmp_path, method.record.needs.keypoints)
    video = write_video(tmp_path / "a.mp4", sliding_texture(brief.frames, (640, 480)))
    task = replace(task, frames=open_frames(video))
    (tmp_path / "stopwatch.py").write_text(STOPWATCH)

    def share(place, **paths):
        write_setup(method.record, Setup(**paths, weights=str(checkpoint)))
        prepared, log = prepare(method, Compute(), Progress(), named=True), tmp_path / place
        settings = {"calls": CALLS[name], "log": str(log)}
        inner = prepared.safe_blueprint()
        timed = Blueprint(f"{tmp_path / 'stopwatch.py'}:Stopwatch", settings, backbone=inner)
        with loaded(replace(prepared, blueprint=timed)) as tracker:
            total = tracker.run(task).seconds
        inside = sum(map(float, log.read_text().split()))
        benchmark.extra_info[place] = total / inside - 1
        with capsys.disabled():
            print(f"\n{name}, {place}: adds {total / inside - 1:.2%} to {inside:.1f} s")

    paths = located(peer)
    benchmark.pedantic(share, ["isolated"], {"python": sys.executable} | paths)
    if "python" not in paths:
        monkeypatch.syspath_prepend(paths["source"])
        share("in process")
