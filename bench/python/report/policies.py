"""How near each way of choosing a shape comes to the best, and what learning costs."""

from collections.abc import Sequence
from statistics import geometric_mean

from report.document import Plot, Section, Table
from report.drawing import add_legend, draw_bars, panels
from report.results import Case, Run

POLICIES = {
    "launchfit": "launchfit",
    "learnt": "launchfit, learnt",
    "tuned": "launchfit, tuned",
    "occupancy_api": "occupancy API",
    "capped_256": "256 threads, capped grid",
    "fixed_256": "256 threads",
    "fixed_512": "512 threads",
    "fixed_1024": "1024 threads",
}
_LONG_MICROSECONDS = 10


def score(cases: Sequence[Case], counter: str) -> tuple[int, float, float]:
    """Failures, then the geometric mean and the worst of the rest. A ratio of 0 is a failure."""
    ratios = [case.counters[counter] for case in cases if counter in case.counters]
    ran = [ratio for ratio in ratios if ratio]
    return len(ratios) - len(ran), geometric_mean(ran) if ran else 0, max(ran, default=0)


def _mean_and_worst(cases: Sequence[Case], counter: str) -> tuple[str, str]:
    _, mean, worst = score(cases, counter)
    return (f"{mean:.3f}", f"{worst:.2f}") if mean else ("", "")


def _plot(shown: Sequence[Run], runs: Sequence[Run]) -> Plot:
    figure, grid = panels(3, 3, 1.2 + 0.9 * len(shown))
    columns = (
        ("failed launches", ".0f"),
        ("time over the best: geometric mean", ".2f"),
        ("worst", ".2f"),
    )
    for index, (axes, (title, style)) in enumerate(zip(grid, columns, strict=True)):
        values = {
            run.title: {
                label: score(cases, policy)[index]
                for policy, label in POLICIES.items()
                if (cases := run.select("policy/", policy))
            }
            for run in shown
        }
        draw_bars(axes, list(POLICIES.values()), values, runs, style)
        axes.set_title(title)
        if index > 0:
            axes.set_yticks([])
            axes.set_xlim(left=0.95)
    add_legend(figure, shown, runs)
    return Plot.of("policies", "Failures and time for each policy", figure)


def _table(run: Run) -> Table:
    groups = {"all": "policy/", "design": "policy/design/", "held out": "policy/held_out/"}
    rows = []
    for policy, label in POLICIES.items():
        if cases := run.select("policy/", policy):
            row = [label, f"{score(cases, policy)[0]} of {len(cases)}"]
            for prefix in groups.values():
                row += _mean_and_worst(run.select(prefix, policy), policy)
            rows.append(row)
    columns = [name for group in groups for name in (f"{group}: mean", "worst")]
    return Table((run.title, "failed", *columns), rows)


def policies(runs: Sequence[Run]) -> Section | None:
    shown = [run for run in runs if run.select("policy/", "launchfit")]
    if not shown:
        return None
    text = (
        "Each policy's time over that of the best shape that the work permits. A fixed block "
        "has a thread for every item, unless its grid is capped. Means are geometric, and they "
        "and the worst cases leave out failures. The held-out kernels had no say in launchfit's "
        "rules; the plot has all kernels."
    )
    return Section("Launch policies", text, [_plot(shown, runs)], [_table(run) for run in shown])


def strided_work(runs: Sequence[Run]) -> Section | None:
    rows = [
        (
            run.title,
            label,
            str(len(cases)),
            *_mean_and_worst(cases, "launchfit"),
            *_mean_and_worst(cases, "learnt"),
        )
        for run in runs
        for label, prefix in (("design", "policy/design/"), ("held out", "policy/held_out/"))
        if (cases := run.select(prefix, "strided"))
    ]
    heading = ("run", "kernels", "cases", "planned: mean", "worst", "learnt: mean", "worst")
    text = "Time over the best shape's, for grid-stride loops alone. Means are geometric."
    return Section("Strided work", text, tables=[Table(heading, rows)]) if rows else None


def migrated_launches(runs: Sequence[Run]) -> Section | None:
    comparisons = {
        "split_over_original": "split, over the launch as it was written",
        "unhinted_over_fixed": "blocks without its hint, over the better of 256 and 512 threads",
    }
    rows = [
        (run.title, label, str(len(cases)), *_mean_and_worst(cases, counter))
        for counter, label in comparisons.items()
        for run in runs
        if (cases := run.select("policy/", counter))
    ]
    text = "Only launches that ran as they were written count, and rows of 1,000 items or more."
    table = Table(("run", "time of", "cases", "geometric mean", "worst"), rows)
    return Section("Migrated launches", text, tables=[table]) if rows else None


def learning(runs: Sequence[Run]) -> Section | None:
    rows = []
    for run in runs:
        cases = run.select("policy/", "learning_cost")
        long = [case for case in cases if case.microseconds >= _LONG_MICROSECONDS]
        for label, some in (("all", cases), (f"of {_LONG_MICROSECONDS} µs or more", long)):
            figures = [*_mean_and_worst(some, "learnt"), *_mean_and_worst(some, "learning_cost")]
            if some:
                rows.append((run.title, label, str(len(some)), *figures))
    heading = ("run", "kernels", "cases", "learnt shape: mean", "worst", "cost: mean", "worst")
    text = (
        "The shape that LAUNCHFIT_LEARN has reached after 100 launches, as its time over the best; "
        "and the time of those 100 over that of 100 without learning. Means are geometric."
    )
    return Section("Learning", text, tables=[Table(heading, rows)]) if rows else None
