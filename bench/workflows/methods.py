"""`bench methods`: what exists, and whether it can run here."""

from dataclasses import dataclass
from typing import Any

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.core.records import MethodRecord
from faunabench.bench.tracking.discovery import known_methods
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.readiness import check_ready, check_trains_unasked


@dataclass(frozen=True)
class MethodStatus:
    """A method and its readiness.

    Attributes:
        download_megabytes: What its first run will fetch.
        cause: Why it is not ready.
    """

    name: str
    ready: bool
    licence: str
    settings: dict[str, Any]
    record: MethodRecord
    download_megabytes: float = 0
    cause: str | None = None
    remedy: str | None = None


def list_methods() -> list[MethodStatus]:
    """Every known method, checked without importing it and without the network."""
    return [_status(method) for method in known_methods().values()]


def _status(method: Method) -> MethodStatus:
    facts = method.licence, method.settings, method.record
    try:
        missing = check_ready(method, named=False).missing
        check_trains_unasked(method)
    except MethodUnavailableError as error:
        return MethodStatus(method.name, False, *facts, cause=error.cause, remedy=error.remedy)
    return MethodStatus(method.name, True, *facts, sum(weights.megabytes for weights in missing))
