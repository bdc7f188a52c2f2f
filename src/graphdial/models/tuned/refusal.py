"""Say why a request cannot be met, what can, and which dial would serve better."""

from collections.abc import Mapping

_BETTER_DIALS = {"transitivity": "clustering", "assortativity": "rank_assortativity"}


def missed(
    targets: Mapping[str, float],
    closest: Mapping[str, float],
    misses: Mapping[str, float],
    ranges: Mapping[str, tuple[float, float]] | None = None,
    has_hubs: bool = False,
    is_grouped: bool = False,
) -> ValueError:
    """Return the error for ``targets``, given the closest graph's figures and each dial's range."""
    message = (
        f"{_listed(targets)} cannot be met with these degrees"
        if targets
        else "These degrees cannot be met"
    )
    if ranges:
        spans = (f"{name} from {low:.3f} to {high:.3f}" for name, (low, high) in ranges.items())
        message += f". Alone, the dials reach {' and '.join(spans)}"
    if shown := {name: closest[name] for name in targets if name in closest}:
        message += f". The closest graph had {_listed(shown)}"
    better = [
        f"{dial} (--{dial.replace('_', '-')})"
        for name, dial in _BETTER_DIALS.items()
        if name in targets and dial not in targets
    ]
    if misses.keys() & {"edges", "max_degree"}:
        advice = "they need larger groups or more mixing" if is_grouped else "hubs bind it"
        message += f". It did not keep the degrees: {advice}"
    elif misses.keys() == {"mixing"}:
        message += ". The communities' sizes bind the mixing"
    elif better and has_hubs:
        message += f". Hubs bind these dials; {' and '.join(better)} can go much further"
    elif has_hubs:
        message += ". Hubs bind every dial; a larger exponent widens the range"
    elif len(targets) > 1:
        message += ". The dials limit each other, so leaving one out frees the rest"
    return ValueError(message)


def _listed(values: Mapping[str, float]) -> str:
    return " with ".join(f"{name} {round(value, 3):,g}" for name, value in values.items())
