"""An evaluation as a bar chart."""

from importlib.util import find_spec
from pathlib import Path
from textwrap import fill

from kgrec.evaluate.recommend.plan import TITLES
from kgrec.evaluate.recommend.report import UNBOUND, Report
from kgrec.model.errors import InvalidInput, Unavailable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = {
    "AUTO": "#0072b2",
    UNBOUND: "#56b4e9",
    "FREQUENCY": "#e69f00",
    "RULES": "#009e73",
    "MAJORITY": "#999999",
}


def check(path: Path) -> None:
    """Refuses now what could not be drawn after the evaluation."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InvalidInput(f"A chart is a .png, .svg or .pdf file, and {path.name} is none of them.")
    if not find_spec("matplotlib"):
        raise Unavailable("Charts need matplotlib. Install it with: pip install matplotlib")


def draw(report: Report, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    settings = list(dict.fromkeys(result.setting for result in report.results))
    methods = [method for method in _COLOURS if any(result.method == method for result in report.results)]
    figure = Figure(figsize=(max(6, 1.9 * len(settings)), 4.5), layout="constrained")
    axes, width = figure.subplots(), 0.85 / max(len(methods), 2)
    for place, setting in enumerate(settings):
        found = {result.method: result.mrr for result in report.results if result.setting is setting}
        for at, method in enumerate(method for method in methods if method in found):
            bar = axes.bar(
                place + width * (at - (len(found) - 1) / 2), found[method], width, color=_COLOURS[method]
            )
            axes.bar_label(bar, fmt="%.2f", fontsize=8)
    axes.set_xticks(range(len(settings)), [fill(TITLES[setting], 20) for setting in settings])
    axes.set(ylim=(0, 1.05), ylabel="Mean reciprocal rank of the top three")
    axes.set_title(
        f"{report.template}: {report.records:,} records, {report.studies:,} studies", parse_math=False
    )
    axes.spines[["top", "right"]].set_visible(False)
    handles = [Patch(color=_COLOURS[method], label=method) for method in methods]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(methods), frameon=False)
    figure.savefig(path, dpi=150)
