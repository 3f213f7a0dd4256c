"""Source of small third-party trackers."""

from textwrap import dedent, indent


def write_tracker(folder, body="", record=None, header="", name="Mine"):
    """A tracker that runs `body` and then stands still. Returns its `file.py:Class`."""
    source = f"""{header}
class {name}:
    record = {record or {}!r}

    def __init__(self, **settings):
        self.settings = settings

    def track(self, task):
{indent(dedent(body), " " * 8)}
        yield task.prompt.answer(task.wanted_frames, task.prompt.queries()[1])
"""
    path = folder / f"{name.lower()}.py"
    path.write_text(source, encoding="utf-8")
    return f"{path}:{name}"
