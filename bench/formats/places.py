"""Finding the clip, frame and animal that a line of someone else's file speaks of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from faunabench.bench.core import Frames, InputError
from faunabench.bench.formats.tables import Row, folded

Complaint = Callable[[str], InputError]
"""Makes an error that names the place in the file."""


class Vocabulary:
    """The names that a column may hold. An exact spelling wins over one that `key` makes equal."""

    def __init__(self, what: str, names: Sequence[str], key: Callable[[str], str] = folded) -> None:
        self._what, self._names, self._key = what, names, key
        self._exact = {name: index for index, name in enumerate(names)}
        self._alike = {key(name): index for name, index in self._exact.items()}
        if len(names) == 1:
            self._exact[""] = 0

    def index(self, name: str, complain: Complaint) -> int:
        """The name's position. It may be left out where there is only one."""
        found = self._exact[name] if name in self._exact else self._alike.get(self._key(name))
        if found is not None:
            return found
        problem = f"unknown {self._what} '{name}'" if name else f"the {self._what} is not named"
        examples = get_close_matches(name, self._names, n=1) or self._names[:3]
        raise complain(f"{problem}; expected a name such as {', '.join(examples)}")


@dataclass(frozen=True, eq=False)
class ClipOutline:
    """What may be said of a clip without its labels."""

    name: str
    frames: Frames
    individuals: tuple[str, ...]


class Places:
    """Reads the columns `clip`, `frame` and `individual`."""

    def __init__(self, clips: Sequence[ClipOutline]) -> None:
        self.clips = clips
        self._names = Vocabulary("clip", [clip.name for clip in clips])
        self._individuals = [Vocabulary("individual", clip.individuals) for clip in clips]

    def of_row(self, row: Row) -> tuple[ClipOutline, int, int]:
        """The clip, the frame's number and the animal's position."""
        # A lone video has no name to hold the column against.
        named = row.text("clip") if self.clips[0].name else ""
        index = self._names.index(named, row.error)
        clip, frame = self.clips[index], row.frame()
        if frame >= len(clip.frames):
            raise row.error(
                f"frame {frame} is past the end of {clip.name or 'the video'}, "
                f"whose frames are numbered 0 to {len(clip.frames) - 1}"
            )
        return clip, frame, self._individuals[index].index(row.text("individual"), row.error)
