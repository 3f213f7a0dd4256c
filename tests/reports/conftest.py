import numpy as np
import pytest

from faunabench import MethodUnavailableError, Progress
from faunabench.bench.workflows.boards import choose_boards
from faunabench.reports.cards import MethodCard
from support.standings import HOSTILE, noisy_entry, publish_entries


@pytest.fixture(scope="session")
def evaluator(small_dataset):
    return choose_boards(small_dataset, "standard", "first", None, None, Progress())[0]


@pytest.fixture(scope="session")
def run(evaluator, tmp_path_factory):
    """Made-up methods with every kind of mark, timed on two machines."""
    folder, rng = tmp_path_factory.mktemp("site"), np.random.default_rng(0)
    failure = {"test-000-dog": f"no file '{folder / 'secret.bin'}'"}
    entries = [
        noisy_entry(evaluator, name, pixels, rng, ms_per_frame=ms, hardware=machine, **facts)
        for name, pixels, ms, machine, facts in [
            ("sharp", 1, 90, "CPU", {}),
            ("helped", 1.5, 2, "CPU", {"boxes": "truth"}),
            ("quick", 4, 3, "CPU", {}),
            ("elsewhere", 6, 10, "GPU", {}),
            (HOSTILE, 20, 30, "CPU", {"failures": failure}),
        ]
    ]
    cards = [
        MethodCard(name=HOSTILE, kind=HOSTILE, description=HOSTILE, settings=[f"file={folder}/a"]),
        MethodCard(
            name="sharp",
            kind="feature matcher",
            description="",
            licence="CC BY-NC 4.0",
            trained_on=["Kubric"],
            tuned_on=["synthetic clips"],
            later_frames=True,
        ),
    ]
    absent = MethodUnavailableError("absent", f"{folder}/w.pt is gone", "Run `bench setup absent`.")
    return publish_entries(folder / "out", evaluator, entries, cards, [absent])


@pytest.fixture
def page(browser):
    """Fails its test on any error, dialogue or request to a network."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request))
    page.problems = problems
    yield page
    page.close()
    assert problems == []


@pytest.fixture
def visit(page, run):
    """Opens the first file of a site whose name holds that word."""

    def open_page(word, site=run.page.parent):
        page.goto(min(site.glob(f"*{word}*.html")).as_uri())
        return page

    return open_page
