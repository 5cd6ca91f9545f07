"""Print crapgate's performance targets next to the ratios that this run measured."""
from dataclasses import dataclass

from timing import MEDIAN_SECONDS

FASTEST_NATIVE_PEER = "the fastest native peer"
COLD_INVENTORY_RATIOS = {"python": 2, "typescript": 4, "javascript": 4, "rust": 3, "go": 2, "java": 2, "cpp": 2}


@dataclass(frozen=True)
class Target:
    """A bound on the time of `peer` divided by the time of the first tool in the benchmark `title`."""

    title: str
    peer: str
    ratio: float
    is_upper_bound: bool = False


TARGETS = [
    *(Target(f"Cold `inventory`, {language}", FASTEST_NATIVE_PEER, ratio) for language, ratio in COLD_INVENTORY_RATIOS.items()),
    *(Target(f"Warm `inventory` after one edit, {language}", FASTEST_NATIVE_PEER, 10) for language in COLD_INVENTORY_RATIOS),
    Target("`coverage --reuse-artifacts`, 100 MB of coveragepy", "crapkit", 10),
    Target("`coverage --reuse-artifacts`, 100 MB of istanbul", "crapkit", 10),
    Target("Warm `hook-precommit`, python", "crapkit", 15),
    Target("`claude-hook`, python", "crapkit", 15),
    Target("Warm `verify`, python", "crapkit", 20),
    Target("Warm `worklist`, python", "crapkit", 10),
    Target("Warm `next-item`, python", "crapkit", 10),
    Target("Warm `brief`, python", "crapkit", 10),
    Target("Cold `duplication`, python", "crapkit", 2),
    Target("Cold `inventory`, by size", "ten times", 11, is_upper_bound=True),
    Target("Cold `inventory`, by cores", "one core", 1.8),
]


def print_targets() -> None:
    print("\n| Work | Against | Target | Measured | |\n|---|---|---|---|---|")
    for target in TARGETS:
        if target.title not in MEDIAN_SECONDS:
            continue
        medians = MEDIAN_SECONDS[target.title]
        reference, *peers = medians
        peer = target.peer
        if peer == FASTEST_NATIVE_PEER:
            peer = min((name for name in peers if name != "crapkit"), key=medians.__getitem__)
        ratio = medians[peer] / medians[reference]
        bound = f"at most {target.ratio}x" if target.is_upper_bound else f"{target.ratio}x"
        is_met = ratio <= target.ratio if target.is_upper_bound else ratio >= target.ratio
        print(f"| {target.title} | {peer} | {bound} | {ratio:.2f}x | {'met' if is_met else 'missed'} |")
