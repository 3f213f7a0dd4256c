"""Points that never move: the floor that shows how loose a threshold is."""

from collections.abc import Iterator

from faunabench.bench.core import Task, Tracks


class Static:
    """Answers every frame with the prompt, without looking at any picture."""

    def track(self, task: Task) -> Iterator[Tracks]:
        _, points = task.prompt.queries()
        yield task.prompt.answer(task.wanted_frames, points)
