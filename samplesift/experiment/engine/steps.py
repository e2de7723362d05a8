"""A step is one stage under one config: its identity, and how it is brought up to date."""

import json
import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine import fingerprints
from samplesift.experiment.engine.fingerprints import Input
from samplesift.experiment.engine.job import Checkpoints, Job
from samplesift.experiment.engine.manifest import (
    MANIFEST,
    SUMMARY,
    Manifest,
    digests,
    files_in,
    read_summary,
)
from samplesift.experiment.engine.run_folder import Slot
from samplesift.experiment.engine.stages import NEEDS, stage
from samplesift.experiment.engine.workers import spread
from samplesift.experiment.report.output import Summary, to_json, write_text
from samplesift.progress import log


class Outcome(NamedTuple):
    stage: str
    folder: Path
    summary: Summary


@dataclass(frozen=True)
class Step:
    stage: str
    config: Config
    settings: dict[str, Any]
    inputs: dict[str, str]
    upstream: list["Step"]
    in_sweep: bool

    @cached_property
    def key(self) -> str:
        needs = [step.key for step in self.upstream]
        identity = [self.stage, self.settings, self.inputs, needs, fingerprints.versions()]
        return fingerprints.text_digest(json.dumps(identity, sort_keys=True))

    @property
    def slot(self) -> Slot:
        """A sweep names its folders by key, so that variants share whatever they have in common."""
        name = f"variants/{self.stage}-{self.key[:12]}" if self.in_sweep else self.stage
        return Slot(self.config.out, name)


class Planner:
    """Makes steps, and reads each input only once however many variants use it."""

    def __init__(self, in_sweep: bool) -> None:
        self.in_sweep = in_sweep
        self._digests: dict[Input, str] = {}

    def plan(self, config: Config, wanted: Iterable[str]) -> list[Step]:
        """The wanted stages and their prerequisites, in running order."""
        needed = {name for target in wanted for name in (*NEEDS[target], target)}
        steps: dict[str, Step] = {}
        for name in (name for name in NEEDS if name in needed):
            section = "datasets" if name == "sbal" else "data"
            if not getattr(config, section):
                raise InputError(
                    f"`{name}` needs the key `{section}` in the config. "
                    "`samplesift init` writes a config to start from."
                )
            inputs = {k: self._digest(p, config) for k, p in stage(name).inputs(config).items()}
            upstream = [steps[need] for need in NEEDS[name]]
            settings = stage(name).settings(config)
            steps[name] = Step(name, config, settings, inputs, upstream, self.in_sweep)
        return list(steps.values())

    def _digest(self, given: Input, config: Config) -> str:
        if given not in self._digests:
            paths = [str(given)] if isinstance(given, Path) else [path for _, path in given]
            for folder in map(Path, set(map(os.path.dirname, paths))):
                if any(
                    folder.resolve().is_relative_to(config.out / n) for n in (*NEEDS, "variants")
                ):
                    raise InputError(
                        f"{folder}: an input cannot be a result of the same run, which would "
                        "replace it. Copy it out of the run folder and use the copy."
                    )
            self._digests[given] = fingerprints.input_digest(given)
        return self._digests[given]


def bring_up_to_date(step: Step, force: bool) -> Outcome:
    slot = step.slot
    earlier = slot.manifest()
    if earlier and earlier.complete and earlier.key == step.key and not force:
        if not (damaged := earlier.damaged_files(slot.folder)):
            log.info(f"{step.stage}: up to date")
            return Outcome(step.stage, slot.folder, read_summary(slot.folder))
        log.warning(f"{slot.folder / damaged[0]}: changed since it was written; making it again.")

    log.info(f"{step.stage}: running")
    checkpoints = slot.checkpoints(step.key, afresh=force)
    with slot.draft() as draft:
        summary = _build(step, draft, Checkpoints(checkpoints))
        aside = Slot(slot.out, f"{slot.name}.partial")
        if not summary.get("failures"):
            slot.publish(draft)
            aside.clear()
            shutil.rmtree(checkpoints)
        else:  # partial results never take the place of complete ones
            slot = aside if earlier and earlier.complete else slot
            slot.publish(draft)
    return Outcome(step.stage, slot.folder, summary)


def _build(step: Step, draft: Path, checkpoints: Checkpoints) -> Summary:
    started = time.perf_counter()
    upstream = {need.stage: need.slot.folder for need in step.upstream}
    job = Job(step.config, draft, upstream, checkpoints, spread, step.settings)
    summary = stage(step.stage).run(job)
    write_text(draft / SUMMARY, to_json(summary))
    manifest = Manifest(
        stage=step.stage,
        key=step.key,
        complete=not summary.get("failures"),
        settings=step.settings,
        inputs=step.inputs,
        upstream={need.stage: need.key for need in step.upstream},
        versions=fingerprints.versions(),
        files=digests(draft, files_in(draft)),
        seconds=round(time.perf_counter() - started, 3),
    )
    write_text(draft / MANIFEST, to_json(manifest.model_dump()))
    return summary
