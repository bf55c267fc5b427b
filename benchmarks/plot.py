"""Plot time against n, with one panel per job and one line per implementation."""

from collections import defaultdict

from matplotlib.figure import Figure

from .harness import Timing

COLUMN_COUNT = 3


def plot_timings(timings: list[tuple[str, int, Timing]], path: str) -> None:
    """Save a plot of ``timings``, each a (panel title, n, Timing), to ``path``."""
    panels: dict[str, dict[str, list[tuple[int, float]]]] = defaultdict(lambda: defaultdict(list))
    for title, n, timing in timings:
        times = {"exactvote": timing.elapsed_seconds, **timing.baseline_seconds}
        for name, seconds in times.items():
            panels[title][name].append((n, seconds))
    row_count = -(-len(panels) // COLUMN_COUNT)
    fig = Figure((3.8 * COLUMN_COUNT, 3.1 * row_count), layout="constrained")
    for index, (title, lines) in enumerate(panels.items(), 1):
        ax = fig.add_subplot(row_count, COLUMN_COUNT, index)
        for name, points in lines.items():
            style = "o-" if name == "exactvote" else "x--"
            ax.loglog(*zip(*sorted(points), strict=True), style, label=name, markersize=4)
        ax.set(xlabel="n", ylabel="seconds")
        ax.minorticks_off()
        sizes = [n for n, _ in lines["exactvote"]]
        ax.set_xticks(sizes, [f"{n:,}" for n in sizes], fontsize="small")
        ax.set_title(title, fontsize="medium")
        ax.legend(fontsize="small", frameon=False)
    fig.savefig(path, dpi=90)
