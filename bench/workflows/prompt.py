"""`bench prompt`: a local page on which to mark, track and correct."""

import html
import threading
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from faunabench.bench.core import InputError, Prompt
from faunabench.bench.execution.track_file import TrackFile
from faunabench.bench.prompt_page.marks import Marks, MarksFile
from faunabench.bench.prompt_page.page import Order, Page, Trackers
from faunabench.bench.prompt_page.server import PageServer
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.workflows import DEFAULT_METHOD
from faunabench.bench.workflows.footage import Footage, open_footage
from faunabench.bench.workflows.methods import list_methods
from faunabench.bench.workflows.outputs import Outputs
from faunabench.bench.workflows.prompts import check_fit, prompt_beside, prompt_for
from faunabench.bench.workflows.ready import MethodChoice
from faunabench.bench.workflows.track import Selection
from faunabench.bench.workflows.video_tracker import VideoTracker

_POLL_SECONDS = 0.1


@contextmanager
def prompt_page(
    video: str | Path,
    out: str | Path | None = None,
    *,
    prompt: str | Path | None = None,
    prompt_frame: int | None = None,
    method: str = DEFAULT_METHOD,
    port: int = 0,
    browser: bool = False,
    overwrite: bool = False,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    progress: Progress = SILENT,
) -> Iterator[str]:
    """Serve the page while the block runs, and give its secret address.

    The arguments not listed here are those of `track`.

    Args:
        out: The prompt CSV to save and to go on from. By default `NAME.prompt.csv`, beside the
            video.
        prompt: Marks or labels to start from, if `out` does not exist. It is only read.
        method: The one that is offered first, and to which the settings apply.
        port: 0 takes any that is free.
        browser: Whether to open the page.
        overwrite: Whether `out` may be replaced by `prompt`, or lose its other columns and lines.
    """
    file = MarksFile(Path(out) if out else prompt_beside(Path(video)))
    if file.path.suffix.lower() != ".csv":
        raise InputError(f"{file.path}: the prompt is saved as CSV, so end the name with .csv")
    Outputs(file.path).check([video])
    footage = open_footage(video, progress)
    source = prompt or file.path
    if (prompt and not file.path.exists()) or (overwrite and Path(source).exists()):
        file.save(Marks.of(prompt_for(footage, source, prompt_frame)))
    elif prompt:
        progress.note(f"Going on from {file.path}. To start again from {prompt}, add --overwrite.")
    if (marks := file.load()).points:
        check_fit(marks.prompt(), footage.frames.size, len(footage.frames), str(file.path))

    choice = MethodChoice(method, settings or {}, device, precision, runtime)
    names = list(dict.fromkeys([method, *(each.name for each in list_methods() if each.ready)]))
    with ExitStack() as stack:
        runner = stack.enter_context(closing(_Runner(footage, choice)))
        page = Page(
            footage.frames, footage.facts, file, Trackers(names, runner.run), footage.damage
        )
        stack.callback(page.close)
        server = stack.enter_context(PageServer(page, port))
        threading.Thread(target=server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()
        stack.callback(server.shutdown)
        progress.note(f"Every click is saved in {file.path}.")
        if browser:
            _open_privately(server.url, Path(stack.enter_context(TemporaryDirectory())))
        yield server.url


class _Runner:
    """Keeps the latest method loaded, so that tracking again starts at once."""

    def __init__(self, footage: Footage, choice: MethodChoice) -> None:
        self._footage, self._choice = footage, choice
        self._loaded: dict[str, VideoTracker] = {}

    def run(
        self, order: Order, prompt: Prompt, progress: Progress
    ) -> AbstractContextManager[TrackFile]:
        task = Selection(order.first, order.last).task(self._footage, prompt)
        if order.method not in self._loaded:
            self.close()
            choice = self._choice
            if order.method != choice.name:
                choice = replace(choice, name=order.method, settings={})
            self._loaded[order.method] = VideoTracker(choice, None, progress)
        return self._loaded[order.method].tracked(task, progress)

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()


def _open_privately(url: str, private_folder: Path) -> None:
    """Every user can read a browser's arguments, so those name a file that leads to the address."""
    door = private_folder / "open.html"
    door.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">', "utf-8")
    # A browser in the terminal would not return.
    threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
