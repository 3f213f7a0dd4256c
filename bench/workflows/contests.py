"""Having methods train, and track the tasks of their boards, reusing finished work."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.datasets.families import families_in
from faunabench.bench.execution.costs import tracking_cost
from faunabench.bench.execution.crew import Crew
from faunabench.bench.execution.schedule import Schedule
from faunabench.bench.execution.staffing import Staffing
from faunabench.bench.execution.store import Result
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.scoring.results import NO_BOXES
from faunabench.bench.tracking.excuses import grouped_excuses
from faunabench.bench.tracking.fitting import covered_keypoints
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.training.courses import Course, Syllabus
from faunabench.bench.training.guard import check_for_leaks, lineage_of
from faunabench.bench.training.jobs import Job
from faunabench.bench.training.trainer import Trainer, needs_training, parts_of, training_cost
from faunabench.bench.workflows.contenders import Contender, Contest, finds_without_a_prompt
from faunabench.bench.workflows.entries import RowFacts, held_out_entry, overlap_of, tracked_entry
from faunabench.bench.workflows.provenance import describe_run, method_card
from faunabench.bench.workflows.publishing import Standing
from faunabench.bench.workflows.reproduction import dataset_argument
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.reports.site import MethodCard


@dataclass(eq=False)
class _Heat:
    """One model of one contender on one board. It has no `model` until that is trained."""

    contest: Contest
    contender: Contender
    course: Course
    model: PreparedMethod | None = None
    units: list[WorkUnit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def units_for(self, prepared: PreparedMethod) -> list[WorkUnit]:
        evaluator, boxes, course = self.contest.evaluator, self.contender.boxes, self.course
        tasks = boxes.for_board(evaluator) if boxes else evaluator.tasks
        dataset, alias = evaluator.dataset.name, self.contender.alias
        return [
            WorkUnit(dataset, trial.clip.name, prepared, tasks[trial.clip.name], alias)
            for trial in evaluator.trials
            if course.tracks_all or course.family in families_in([trial.clip])
        ]

    def start(self, model: PreparedMethod) -> None:
        """Take the trained model, unless it has seen what it is to be scored on."""
        units, evaluator = self.units_for(model), self.contest.evaluator
        names = {unit.clip for unit in units}
        clips = list({x.whole or x.clip: None for x in evaluator.trials if x.clip.name in names})
        unseen = families_in(clips) if self.contest.holdout else set()
        unseen = {self.course.family} if self.course.family else unseen
        for part in parts_of(model):
            self.notes += check_for_leaks(
                self.contender.name, part, evaluator.dataset, clips, unseen
            )
        self.model, self.units = model, units


class Competition:
    """Gets the contenders ready, and says what training and tracking them will cost.

    Args:
        train_on: Further datasets that every training also learns from.

    Raises:
        MethodUnavailableError: For a contender that was named and cannot run, here or in `hold`.
    """

    def __init__(
        self,
        contests: Sequence[Contest],
        folder: RunFolder,
        compute: Compute,
        progress: Progress,
        *,
        train_on: Sequence[str | Path] = (),
        dry_run: bool,
    ) -> None:
        self._contests, self._compute, self._progress = contests, compute, progress
        self._contenders = list(dict.fromkeys(x for each in contests for x in each.contenders))
        self._absent: dict[tuple[Contest, Contender], MethodUnavailableError] = {}
        self._announced: set[tuple[str, str, str]] = set()
        self._ready: dict[Contender, PreparedMethod] = {}
        self._heats: dict[tuple[Contest, Contender], list[_Heat]] = {}
        self._trainer, self._schedule = Trainer(progress), Schedule(folder.store)
        for contender in self._contenders:
            with self._excusing(contests, contender):
                self._ready[contender] = contender.prepare(compute, progress, download=not dry_run)
        self._syllabus = Syllabus(train_on, progress)
        self._jobs: dict[Job, None] = {}
        self._units_after_training: list[WorkUnit] = []
        for contest in contests:
            for contender in filter(self._ready.__contains__, contest.contenders):
                with self._excusing([contest], contender):
                    self._plan(contest, contender)
        self._announce_absences()
        progress.note(self._describe())

    def hold(self, staffing: Staffing) -> list[Standing]:
        """Train and track all that is not stored yet. Returns a standing for each contest."""
        with closing(staffing.crew(self._compute.device, self._progress)) as crew:
            self._train(crew)
            self._track(crew)
        self._announce_absences()
        return [self._standing(contest) for contest in self._contests]

    @property
    def cards(self) -> list[MethodCard]:
        cards = []
        for contender in self._contenders:
            models = self._models(contender)
            lineages = [lineage for model in models if (lineage := lineage_of(model))]
            card = method_card(contender.method, models[0].compute if models else None, lineages)
            arguments = [*card.arguments, *self._conditions(contender)]
            cards.append(replace(card, name=contender.name, arguments=arguments))
        return cards

    @property
    def provenance(self) -> dict[str, Any]:
        ran = ((models[0], x) for x in self._ready if (models := self._models(x)))
        return describe_run([(model, self._hardware(contender)) for model, contender in ran])

    def _conditions(self, contender: Contender) -> list[str]:
        """The options of the run that its scores depend on."""
        words = ["--boxes", contender.boxes.argument] if contender.boxes else []
        if prepared := self._ready.get(contender):
            words += ["--precision", prepared.compute.precision] * contender.method.uses_torch
            for extra in self._syllabus.extra if needs_training(prepared) else ():
                words += ["--train-on", dataset_argument(*extra)]
        return words

    def _hardware(self, contender: Contender) -> str:
        """Where its results were made, which may have been in workers or in an earlier run."""
        units = (unit for heat in self._heats_of(contender) for unit in heat.units)
        results = (x for x in map(self._schedule.outcome, units) if isinstance(x, Result))
        return "; ".join(sorted({result.hardware for result in results}))

    def _train(self, crew: Crew) -> None:
        present = {at: heats for at, heats in self._heats.items() if at not in self._absent}
        jobs = (
            job
            for heats in present.values()
            for heat in heats
            for job in self._trainer.pending(self._ready[heat.contender], heat.course.material)
        )
        self._trainer.submit(jobs, crew)
        for (contest, contender), heats in present.items():
            with self._excusing([contest], contender):
                for heat in heats:
                    self._start(heat)

    def _track(self, crew: Crew) -> None:
        for contender in self._ready:
            for model in self._models(contender):
                self._schedule.submit(model, crew, self._progress)
        for contender in self._ready:
            with self._excusing(self._contests, contender):
                for model in self._models(contender):
                    self._schedule.finish(model)

    def _plan(self, contest: Contest, contender: Contender) -> None:
        prepared, courses = self._ready[contender], [Course()]
        protocol = contest.evaluator.protocol
        if not (protocol.prompts or finds_without_a_prompt(contender.method)):
            cause = f"it needs a prompt, and the {protocol.name} protocol gives none"
            raise MethodUnavailableError(contender.name, cause, "Score it under another protocol.")
        if needs_training(prepared):
            dataset, split = contest.evaluator.dataset, contest.training_split
            courses = self._syllabus.courses(dataset, holdout=contest.holdout, split=split)
        heats = self._heats[contest, contender] = [_Heat(contest, contender, x) for x in courses]
        for heat in heats:
            jobs = self._trainer.pending(prepared, heat.course.material)
            for job in jobs:
                contender.check_may_train(job.prepared)
            self._jobs |= dict.fromkeys(jobs)
            if jobs:
                self._units_after_training += heat.units_for(prepared)
            else:
                self._start(heat)

    def _start(self, heat: _Heat) -> None:
        if heat.model is None:
            heat.start(self._trainer.trained(self._ready[heat.contender], heat.course.material))
            self._schedule.add(heat.units)

    def _heats_of(self, contender: Contender) -> list[_Heat]:
        places = ((contest, contender) for contest in self._contests)
        return [x for at in places if at not in self._absent for x in self._heats.get(at, ())]

    def _models(self, contender: Contender) -> list[PreparedMethod]:
        heats = self._heats_of(contender)
        return list({id(heat.model): heat.model for heat in heats if heat.model}.values())

    def _announce_absences(self) -> None:
        excuses = dict.fromkeys((x.method, x.cause, x.remedy) for x in self._absent.values())
        for line in grouped_excuses(each for each in excuses if each not in self._announced):
            self._progress.note(line)
        self._announced.update(excuses)

    def _describe(self) -> str:
        """How much is reused, how much is left, and roughly what that will cost."""
        pending, jobs = self._schedule.pending + self._units_after_training, list(self._jobs)
        reuse = f"Reusing {self._schedule.reused} of {self._schedule.reused + len(pending)} results"
        if not pending:
            return f"{reuse}; nothing to track."
        training = f", after {len(jobs)} training{'s' * (len(jobs) > 1)}" if jobs else ""
        cost = tracking_cost(pending) + training_cost(jobs)
        return f"{reuse}; {len(pending)} to track{training}. {cost}"

    @contextmanager
    def _excusing(self, contests: Sequence[Contest], contender: Contender) -> Iterator[None]:
        """A contender that cannot run is listed on its boards, unless it was asked for by name."""
        try:
            yield
        except MethodUnavailableError as error:
            if contender.named and not contender.in_suite:
                raise
            self._absent |= {(contest, contender): error for contest in contests}

    def _standing(self, contest: Contest) -> Standing:
        standing = Standing(contest.evaluator, holdout=contest.holdout)
        for contender in contest.contenders:
            if error := self._absent.get((contest, contender)):
                absent = MethodUnavailableError(contender.name, error.cause, error.remedy)
                standing.unavailable.append(absent)
            else:
                self._enter(standing, contender, self._heats[contest, contender])
        return standing

    def _enter(self, standing: Standing, contender: Contender, heats: list[_Heat]) -> None:
        evaluator, record, name = standing.evaluator, contender.method.record, contender.name
        boxes = contender.boxes.name if contender.boxes else NO_BOXES
        answers = ((unit, self._schedule.outcome(unit)) for heat in heats for unit in heat.units)
        facts = RowFacts(
            name,
            boxes=boxes,
            box_overlap=overlap_of(evaluator, boxes, answers),
            keypoints=covered_keypoints(record.needs, evaluator.keypoints),
            baseline=record.training.baseline if record.training else None,
            notes=list(dict.fromkeys(note for heat in heats for note in heat.notes)),
        )
        outcomes = [{x.clip: self._schedule.outcome(x) for x in heat.units} for heat in heats]
        files = [self._schedule.files(heat.units) for heat in heats]
        if families := [heat.course.family for heat in heats if heat.course.family]:
            folds = dict(zip(families, outcomes, strict=True))
            standing.entries.append(held_out_entry(evaluator, facts, folds))
            standing.fold_predictions[name] = dict(zip(families, files, strict=True))
        else:
            standing.entries.append(tracked_entry(evaluator, facts, outcomes[0]))
            standing.predictions[name] = files[0]
