"""The comparison from start to end."""

from typing import Any

from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary
from samplesift.experiment.stages.sbal import files, findings, plots, winner
from samplesift.experiment.stages.sbal.fitting import (
    CrossValidated,
    cause_of,
    cross_validate,
    learners_for,
    serial_libraries,
)
from samplesift.experiment.stages.sbal.problems import Problem, prepare
from samplesift.experiment.stages.sbal.summary import understood
from samplesift.progress import log


def compare(job: Job) -> Summary:
    """Test every method on every data set, and store each data set's best."""
    config = job.config
    problems, failures = _read_all(config)
    summary: Summary = {"metric": config.metric, "cut": config.cut, "datasets": {}, "results": {}}
    notices, finished = [], []
    for problem in problems:
        tested, causes = cross_validate(job, problem)
        failures += [_failure(problem, method, cause) for method, cause in causes.items()]
        if not tested:
            continue
        facts, results = findings.within(config, problem, tested)
        notices += problem.notices
        try:
            facts |= _follow_up(job, problem, tested, results, notices)
        except OSError:
            raise
        except Exception as error:
            failures.append(_failure(problem, facts["best"], f"after the folds: {cause_of(error)}"))
        files.write_out_of_fold(job.folder, problem, tested)
        plots.draw_dataset(job.folder, problem, tested, results, config.metric)
        summary["datasets"][problem.name], summary["results"][problem.name] = facts, results
        finished.append((problem, {name: own.figures for name, own in tested.items()}))
    if not finished:
        raise InputError("\n".join(failures))
    if across := findings.across(list(summary["results"].values()), config.metric):
        summary["across"] = across
        plots.draw_ranks(job.folder, across, config.metric, config.method_names)
    files.write_folds(job.folder, finished)
    files.write_summary(job.folder, summary)
    return summary | {"notices": notices} | ({"failures": failures} if failures else {})


def _read_all(config: Config) -> tuple[list[Problem], list[str]]:
    problems, failures = [], []
    for number, settings in enumerate(config.datasets, 1):
        try:
            problems.append(problem := prepare(config, settings, number))
        except InputError as error:
            failures.append(str(error))
            continue
        log.info(understood(problem.name, problem.facts()))
        for notice in problem.notices:
            log.info(notice)
    if problems:  # said now as well as at the end, so that nobody waits for a run in vain
        for failure in failures:
            log.warning(f"Going on without {failure}")
    return problems, failures


def _failure(problem: Problem, method: str, cause: str) -> str:
    positive = "" if problem.positive is None else f" (positive class '{problem.positive}')"
    return f"{method} failed on {problem.name}{positive}: {cause}"


def _follow_up(
    job: Job,
    problem: Problem,
    tested: dict[str, CrossValidated],
    results: findings.Results,
    notices: list[str],
) -> dict[str, Any]:
    """Store, apply and examine the best method. Returns further facts, and adds to `notices`."""
    serial_libraries()
    learners, facts = learners_for(job.config, problem), dict[str, Any]()
    ranked = sorted(results, key=lambda name: -results[name][job.config.metric])
    best, stored = ranked[0], next((n for n in ranked if learners[n].stored_as), None)
    predictors = {
        name: winner.fit_on_all_rows(job, problem, learners[name], tested[name])
        for name in {stored, best if problem.new_rows else None}
        if name
    }
    if stored:
        facts["model"] = winner.store(job, problem, stored, predictors[stored])
    if stored != best:
        instead = f"The model file holds {stored}, the best of ours." if stored else ""
        notices.append(
            f"{problem.name}: {best} cannot be stored, since only samplesift's own kinds can be "
            f"saved as plain arrays. {instead}".strip()
        )
    if problem.new_rows:
        facts["scored"] = winner.score_new_rows(job, problem, predictors[best])
        if drift := facts["scored"].pop("drift"):
            notices.append(f"{problem.name}: {drift}")
    if forward := winner.forward_check(job, problem, learners[best]):
        facts["forward"] = forward
    facts["importance"] = winner.importance(job, problem, learners[best])
    plots.draw_importance(job.folder, problem, best, facts["importance"])
    return facts
