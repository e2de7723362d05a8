"""The summary of a comparison, for people. It imports nothing heavy."""

from typing import Any

from samplesift.experiment.report.output import Summary, Table

METRICS = {
    "auc": "AUC",
    "f_measure": "F-measure",
    "g_mean": "G-mean",
    "average_precision": "average precision",
}
_LEGEND = "mean ± 95 % confidence margin"


def understood(name: str, facts: dict[str, Any]) -> str:
    groups = f" in {facts['groups']:,} groups" if facts["groups"] else ""
    return (
        f"{name}: {facts['rows']:,} rows{groups}, {facts['features']:,} features; label column "
        f"'{facts['label']}', positive class '{facts['positive']}' ({facts['positives']:,} rows)."
    )


def describe(summary: Summary) -> list[str | Table]:
    parts: list[str | Table] = []
    for name, facts in summary["datasets"].items():
        parts += [
            f"{facts['number']}. {understood(name, facts)}{_copies(facts)}",
            _results(summary, name),
            _verdict(summary, name),
            *_sbal_examined(summary, name),
        ]
        if scored := facts.get("scored"):
            parts.append(
                f"{facts['best']}, fitted on all rows, calls {scored['positives']:,} of "
                f"{scored['rows']:,} new rows positive: see {facts['files']}-scored.csv."
            )
    return parts + (_across(summary) if "across" in summary else [])


def one_table(summary: Summary) -> Table:
    """Every data set's results together, for a paper."""
    tables = {name: _results(summary, name) for name in summary["results"]}
    rows = [
        [name if place == 0 else "", *row]
        for name, table in tables.items()
        for place, row in enumerate(table.rows)
    ]
    first = next(iter(tables))
    title = tables[first].title.removeprefix(f"{first}: ")
    return Table(title, ["data set", *tables[first].columns], rows)


def _copies(facts: dict[str, Any]) -> str:
    copied = facts["copied_rows"]
    share = copied / facts["rows"]
    advice = " That can flatter the figures: `group_copies: true` keeps copies in one fold."
    return (
        f" Test rows with an exact copy in training: {copied:,} ({100 * share:.1f} %)."
        + advice * (share > 0.1 and not facts["groups"])
    )


def _cells(figures: dict[str, Any]) -> list[str]:
    published = figures.get("published", {})
    return [
        f"{figures[metric]:.3f} ± {figures[f'{metric}_margin']:.3f}"
        + (f" ({published[metric]:.3f})" if metric in published else "")
        for metric in METRICS
    ]


def _p(value: float | None) -> str:
    return "best" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def _results(summary: Summary, name: str) -> Table:
    results, metric = summary["results"][name], summary["metric"]
    published = any("published" in figures for figures in results.values())
    return Table(
        f"{name}: {_LEGEND}{' (published)' * published}; p against the best {METRICS[metric]}",
        ["method", *METRICS.values(), "p"],
        [
            [method, *_cells(results[method]), _p(results[method].get("p"))]
            for method in sorted(results, key=lambda method: -results[method][metric])
        ],
    )


def _verdict(summary: Summary, name: str) -> str:
    facts, metric = summary["datasets"][name], summary["metric"]
    results, best, close = summary["results"][name], facts["best"], facts["not_beaten"]
    verdict = f"Best {METRICS[metric]}: {best}."
    beaten = [method for method in results if method != best and method not in close]
    claims = [
        (beaten, f" It is significantly better than {_listed(beaten, close)}."),
        (close, f" Its lead over {_listed(close, beaten)} could be chance."),
    ]
    verdict += "".join(claim for named, claim in sorted(claims, key=lambda c: len(c[0])) if named)
    if results[best]["auc"] - results[best]["auc_margin"] <= 0.5:
        verdict += " Even its AUC is not clearly above 0.5, which guessing would reach."
    return verdict


def _listed(methods: list[str], others: list[str]) -> str:
    """Of two lists that share out the methods, only the shorter needs spelling out."""
    if not others and len(methods) > 1:
        return "every other method"
    return "the rest" if len(methods) > max(2, len(others)) else ", ".join(methods)


def _sbal_examined(summary: Summary, name: str) -> list[str]:
    if not (figures := summary["results"][name].get("sbal")):
        return []
    leads = [
        f" {METRICS[summary['metric']]} against {control}: "
        f"{lead['mean']:+z.3f} ± {lead['margin']:.3f}."
        for control, lead in figures["lead_over"].items()
    ]
    return [f"SBAL kept {100 * figures['kept_share']:.0f} % of the training rows." + "".join(leads)]


def _across(summary: Summary) -> list[str | Table]:
    across, metric = summary["across"], METRICS[summary["metric"]]
    rows = [
        [
            method,
            f"{figures['rank']:.2f}",
            *(f"{figures[key]:.3f}" for key in METRICS),
            _p(figures.get("p")),
        ]
        for method, figures in across["methods"].items()
    ]
    finding = "the methods differ" if across["differ"] else "the ranks could be chance"
    return [
        Table(
            f"Means over {len(summary['datasets'])} data sets; p against the best rank by {metric}",
            ["method", "rank", *METRICS.values(), "p"],
            rows,
        ),
        f"By Friedman's test {finding} (p: {_p(across['friedman_p'])}). "
        f"The critical difference in mean rank is {across['critical_difference']:.2f}.",
    ]
