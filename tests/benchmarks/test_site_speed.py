"""Scoring and the site at APTv2's size and a tenth of it. The peak memory is the process's."""

import resource
import time
from dataclasses import replace

import numpy as np
import pytest

from faunabench.bench.datasets.clips import Animal, read_skeleton
from faunabench.bench.scoring.analysis import analyse
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.reports.cards import MethodCard
from faunabench.reports.site import Study, render_site
from support.labels import make_clip, make_evaluator
from support.standings import noisy_entry, publish_entries

APTV2_CLIPS = 2749


def contest(clips, methods):
    """15 frames a clip with 2.05 animals on average, which is 84,600 in 2,749 clips."""
    rng, made = np.random.default_rng(0), []
    for n in range(clips):
        crowd = 1 + n % 3 + (n % 19 == 0)
        points = rng.uniform(0, 200, (crowd, 17, 2)) + rng.uniform(0, 400, (crowd, 1, 2))
        points = points + rng.normal(0, 3, (15, crowd, 17, 2)).cumsum(axis=0)
        visible = rng.random(points.shape[:3]) < 0.9
        clip = make_clip(points, visible, name=f"clip-{n}", size=(640, 640))
        animals = (Animal(f"a{x}", f"species{n % 30}", f"family{n % 15}") for x in range(crowd))
        frames = made[0].frames if made else clip.frames
        made.append(replace(clip, animals=tuple(animals), frames=frames))
    plain = make_evaluator(made[:1])
    dataset = replace(plain.dataset, clips=tuple(made), skeleton=read_skeleton("aptv2"))
    evaluator = Evaluator(dataset, plain.protocol, "first")
    return evaluator, [
        noisy_entry(evaluator, f"m{n}", 5 + n / 2, rng, ms_per_frame=100 / (n + 1), hardware="CPU")
        for n in range(methods)
    ]


def report(benchmark, capsys, **figures):
    benchmark.extra_info |= figures
    with capsys.disabled():
        print(benchmark.name, {name: round(value, 2) for name, value in figures.items()})


@pytest.mark.parametrize("clips", [APTV2_CLIPS // 10, APTV2_CLIPS])
def test_scoring_and_the_site_for_twenty_methods(benchmark, capsys, clips):
    evaluator, entries = contest(clips, 20)
    cards = [MethodCard(name=entry.method, kind="", description="") for entry in entries]

    def job():
        times = [time.process_time()]
        board = evaluator.score(entries)
        times.append(time.process_time())
        render_site([board], cards, studies=[Study(analyse(evaluator, entries, board))])
        return np.diff([*times, time.process_time()]).tolist()

    scoring, site = benchmark.pedantic(job)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    report(benchmark, capsys, scoring_cpu_s=scoring, site_cpu_s=site, peak_gb=peak)


def test_opening_the_front_page_of_thirty_methods(benchmark, capsys, browser, tmp_path):
    run = publish_entries(tmp_path, *contest(APTV2_CLIPS, 30))
    page, loaded = browser.new_page(), set()
    page.on("request", lambda request: loaded.add(request.url.rpartition("/")[2]))

    def open_and_sort():
        page.goto(run.page.as_uri(), wait_until="commit")
        page.get_by_role("button", name="ms/frame").click()
        assert page.get_attribute(".ranking tbody tr >> nth=0", "data-method") == "m29"

    benchmark.pedantic(open_and_sort, rounds=3)
    sizes = [(run.page.parent / name).stat().st_size for name in loaded - {"plotly.min.js"}]
    whole = sum(file.stat().st_size for file in run.page.parent.rglob("*.*"))
    report(benchmark, capsys, front_page_mb=sum(sizes) / 1e6, site_mb=whole / 1e6)
