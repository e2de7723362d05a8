"""Running a config: its stages in order, or each variant of its sweep."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from samplesift.errors import InputError
from samplesift.experiment.config.loading import (
    load_config,
    table_config,
    table_config_text,
    variants,
)
from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.finished import mark_latest, read_run
from samplesift.experiment.engine.run_folder import locked, write_own
from samplesift.experiment.engine.stages import NEEDS, stage
from samplesift.experiment.engine.steps import Outcome, Planner, Step, bring_up_to_date
from samplesift.experiment.engine.workers import spread
from samplesift.progress import log, track


class Run(NamedTuple):
    outcomes: list[Outcome]
    files: dict[str, Path]
    """What was written beside the stages' folders."""


def run_file(
    path: Path, only: str | None, changes: Sequence[str], out: Path | None, force: bool
) -> Run:
    """Run a config file or, for `sbal`, a bare table, whose config is then saved for next time."""
    if only != "sbal" or path.suffix.lower() in (".yaml", ".yml"):
        return run_config(load_config(path, changes, out), only, force)
    config = table_config(path, changes, out)
    run = run_config(config, only, force)
    saved = write_own(config.out / "config.yaml", table_config_text(config), "# {}")
    return run._replace(files=run.files | {"config": saved})


def run_config(config: Config, only: str | None = None, force: bool = False) -> Run:
    """Bring one stage up to date or, by default, every stage and the report."""
    planner = Planner(in_sweep=bool(config.sweep))
    plans = [
        (changes, planner.plan(varied, [only] if only else varied.stages))
        for changes, varied in variants(config)
    ]
    if not plans[0][1]:
        raise InputError("The config has neither `data` nor `datasets`. Add one of them.")
    forced = ([only] if only else list(NEEDS)) if force else []
    with locked(config.out):
        if config.sweep:
            outcomes = [_run_sweep(config, plans, forced)]
        else:
            outcomes = [bring_up_to_date(step, step.stage in forced) for step in plans[0][1]]
        mark_latest(config.out, sweep=bool(config.sweep))
        for name, finished in read_run(config.out).items():
            if finished.stale:
                log.warning(f"{name}: its results are now out of date; run it again.")
        if only and not (config.out / "report.html").exists():
            return Run(outcomes, {})
        from samplesift.experiment.report.page import write_report

        return Run(outcomes, {"report": write_report(config.out)})


def _run_sweep(
    config: Config, plans: list[tuple[dict[str, Any], list[Step]]], forced: Sequence[str]
) -> Outcome:
    outcomes: dict[str, Outcome | str] = {}
    for name in NEEDS:
        distinct = {step.key: step for _, plan in plans for step in plan if step.stage == name}
        ready = [
            step
            for step in distinct.values()
            if all(isinstance(outcomes.get(need.key), Outcome) for need in step.upstream)
        ]
        results = spread([partial(_attempt, step, name in forced) for step in ready])
        outcomes |= zip((s.key for s in ready), track(results, name, len(ready)), strict=True)

    rows = [_row(changes, plan, outcomes) for changes, plan in plans]
    if not any(row["figures"] for row in rows):
        raise InputError(rows[0]["failures"][0])
    # The table is a stage too, whose settings are what it tabulates.
    return bring_up_to_date(Step("sweep", config, {"variants": rows}, {}, [], False), force=True)


def _attempt(step: Step, force: bool) -> Outcome | str:
    """One variant's failure must not cost the others their results."""
    try:
        return bring_up_to_date(step, force)
    except InputError as error:
        return str(error)


def _row(
    changes: dict[str, Any], plan: list[Step], outcomes: dict[str, Outcome | str]
) -> dict[str, Any]:
    row: dict[str, Any] = {"settings": changes, "figures": {}, "folders": {}, "failures": []}
    for step in plan:
        outcome = outcomes.get(step.key)
        if isinstance(outcome, str):
            row["failures"].append(outcome)
        elif outcome:
            figures = stage(step.stage).headline(outcome.summary)
            row["figures"] |= {f"{step.stage}.{name}": value for name, value in figures.items()}
            row["folders"][step.stage] = outcome.folder.relative_to(step.config.out).as_posix()
            row["failures"] += outcome.summary.get("failures", [])
    return row
