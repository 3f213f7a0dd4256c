"""Saying briefly why many methods cannot run."""

from collections.abc import Iterable


def grouped_excuses(excuses: Iterable[tuple[str, str, str]]) -> list[str]:
    """A line for all the (method, cause, remedy) that differ only in the method's name."""
    alike: dict[tuple[str, str], dict[str, str]] = {}
    for method, cause, remedy in excuses:
        general = remedy.replace(f" {method} ", " METHOD ").replace(f" {method}`", " METHOD`")
        alike.setdefault((cause, general), {})[method] = remedy
    return [
        f"{'Each of ' * (len(remedies) > 1)}{', '.join(remedies)} cannot run: {cause}. "
        f"{general if len(set(remedies.values())) > 1 else next(iter(remedies.values()))}"
        for (cause, general), remedies in alike.items()
    ]
