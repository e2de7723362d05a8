"""The comparison from start to end."""

from typing import Any

import numpy as np

from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary
from samplesift.experiment.stages.sbal import files, findings, plots
from samplesift.experiment.stages.sbal.folds import Outcome, Trial, cross_validate
from samplesift.experiment.stages.sbal.problems import Problem, prepare
from samplesift.experiment.stages.sbal.summary import understood
from samplesift.progress import log


def compare(job: Job) -> Summary:
    config = job.config
    problems, failures = _read_all(config)
    summary: Summary = {"metric": config.metric, "datasets": {}, "results": {}}
    finished: dict[str, dict[str, Outcome]] = {}
    for problem in problems:
        outcomes, causes = cross_validate(job, problem)
        failures += [_failure(problem, method, cause) for method, cause in causes.items()]
        if not outcomes:
            continue
        facts, results = findings.within(config, problem, outcomes)
        failures += _score_new_rows(job, problem, facts)
        files.write_out_of_fold(job.folder, problem, outcomes)
        plots.draw_dataset(job.folder, problem, outcomes, results, config.metric)
        summary["datasets"][problem.name], summary["results"][problem.name] = facts, results
        finished[problem.name] = outcomes
    if not finished:
        raise InputError("\n".join(failures))
    if across := findings.across(list(summary["results"].values()), config.metric):
        summary["across"] = across
        plots.draw_ranks(job.folder, across, config.metric)
    files.write_folds(job.folder, finished, config.cv.folds)
    files.write_summary(job.folder, summary)
    return summary | ({"failures": failures} if failures else {})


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
            log.warning(notice)
    if problems:  # said now as well as at the end, so that nobody waits for a run in vain
        for failure in failures:
            log.warning(f"Going on without {failure}")
    return problems, failures


def _failure(problem: Problem, method: str, cause: str) -> str:
    return f"{method} failed on {problem.name} (positive class '{problem.data.positive}'): {cause}"


def _score_new_rows(job: Job, problem: Problem, facts: dict[str, Any]) -> list[str]:
    """Score the `score` table by the best method, note that in `facts`, and return any failure."""
    if not (new := problem.new_rows):
        return []
    best, every_row = facts["best"], np.ones(len(problem.data.features), bool)
    result = Trial.of(problem, job.config, 2).run([best], every_row, new.features)[best]
    if isinstance(result, str):
        return [_failure(problem, best, f"while scoring the new rows: {result}")]
    scores = result["scores"]
    files.write_scored(job.folder, problem, new, scores)
    facts["scored"] = {"rows": len(scores), "positives": int((scores >= 0.5).sum())}
    return []
