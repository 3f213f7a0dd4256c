import os
import shutil
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

import faunabench
from faunabench.bench.runtime.weights import download_weights, find_weights
from faunabench.bench.tracking.discovery import known_methods

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that no process is left to finish one alone."""
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow[item.path])


def lacking(what):
    if os.environ.get("FAUNABENCH_TEST_STRICT"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session", autouse=True)
def cache(request):
    """Keeps the tests out of the user's cache, and their downloads from one run to the next."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAUNABENCH_CACHE", str(request.config.cache.mkdir("faunabench")))
        yield


@pytest.fixture
def own_cache(cache, tmp_path, monkeypatch):
    """An empty cache, so that what one test sets up reaches no other."""
    monkeypatch.setenv("FAUNABENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("FAUNABENCH_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        lacking("real data in FAUNABENCH_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def dinov2_weights(cache):
    weights = known_methods()["match-dinov2"].backbone.weights
    try:
        return find_weights(weights) or download_weights(weights)
    except Exception as error:
        lacking(f"DINOv2's weights ({error})")


@pytest.fixture(scope="session")
def small_dataset(tmp_path_factory):
    """Four short generated test clips. Tests that change it must take a copy."""
    sizes = {"clips": 4, "frames": 5, "width": 192, "height": 128}
    return faunabench.get_dataset("synthetic", tmp_path_factory.mktemp("small"), settings=sizes)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    executable = os.environ.get("FAUNABENCH_TEST_BROWSER") or shutil.which("chromium")
    if not executable:
        lacking("chromium on PATH, or FAUNABENCH_TEST_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)
