"""A whole benchmark: plan, run what is not already stored, score and report."""

import logging
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation import fingerprints
from aerial_tracker.evaluation.contenders import Contender, Peer, Published, choose_contenders
from aerial_tracker.evaluation.jobs import Job, explain, recorded_warnings
from aerial_tracker.evaluation.options import Options, Protocol
from aerial_tracker.evaluation.outputs import REPORT, Output
from aerial_tracker.evaluation.planning import Plan, choose_sequences, plan
from aerial_tracker.evaluation.replay import Watcher
from aerial_tracker.evaluation.report.page import write_report
from aerial_tracker.evaluation.runs import Run
from aerial_tracker.evaluation.scores import Flight, Score
from aerial_tracker.evaluation.summary import Failure, Findings, summarise
from aerial_tracker.evaluation.workers import outcomes
from aerial_tracker.values import Box, Frame, Point, Result

logger = logging.getLogger(__name__)

Progress: TypeAlias = Callable[[int, int], None]
"""Is told the frames done, and the frames in all."""


class Benchmark:
    """Making one checks all that was asked for, and writes nothing."""

    def __init__(
        self,
        paths: Iterable[Path],
        output: Path,
        trackers: Iterable[str] = (),
        protocol: Protocol | None = None,
        options: Options | None = None,
        target: Box | Point | None = None,
    ) -> None:
        self._protocol, self._options = protocol or Protocol(), options or Options()
        self._target = target
        self.output = Output(output)
        self._sequences = choose_sequences(paths, self._options)
        contenders = choose_contenders(trackers, self._options)
        for contender in contenders:
            _check_fit(contender, self._protocol, target)
        if target and self._protocol.needs_truth:
            raise InputError("--box and --point name the target for one plain pass only")
        self._fingerprints = {contender.name: contender.fingerprint() for contender in contenders}
        self._findings = Findings(self._protocol, contenders)

    def run(
        self, progress: Progress | None = None, watcher: Watcher | None = None
    ) -> dict[str, Any]:
        """Write the output folder, and return the summary. Bad sequences are in its `failures`."""
        plans = self._plan()
        self.output.claim()
        # Tracker by tracker, so that each is loaded once.
        entries = [
            (each, self._jobs(contender, each))
            for contender in self._findings.contenders
            for each in plans
            if each.trials
        ]
        sizes = {job.key: _frames(job, each) for each, jobs in entries for job in jobs}
        jobs = [job for _, jobs in entries for job in jobs]
        runs = self._work(jobs, sizes, progress or (lambda done, total: None), watcher)
        for each, jobs in entries:
            if all(job.key in runs for job in jobs):
                self._collect(each, jobs, [runs[job.key] for job in jobs])
        self._note_gaps()
        summary = summarise(self._findings)
        self.output.write_summary(summary)
        write_report(self.output.folder / REPORT, summary, self._findings)
        return summary

    def _plan(self) -> list[Plan]:
        plans = []
        with recorded_warnings() as warnings:
            for sequence in self._sequences:
                try:
                    plans.append(plan(sequence, self._protocol, self._options, self._target))
                except Exception as error:
                    self._findings.failures.append(Failure(sequence.title, None, explain(error)))
        self._findings.warnings += warnings
        return plans

    def _jobs(self, contender: Contender, each: Plan) -> list[Job]:
        rate, software = self._protocol.camera_rate, fingerprints.software()
        leads = contender is self._findings.contenders[0]
        jobs = []
        for trial in each.trials:
            filmed = trial.labels is None or (self._options.video and trial is each.trials[0])
            filmed = filmed and not isinstance(contender, Published)
            video = self.output.video_file(contender.name, each.sequence) if filmed else None
            tracker = self._fingerprints[contender.name], leads and isinstance(contender, Published)
            frames = each.sequence.title, each.fingerprint, trial
            key = fingerprints.digest(software, tracker, frames, rate, filmed)
            jobs.append(Job(contender, each.sequence, trial, rate, video, leads, software, key))
        return jobs

    def _work(
        self, jobs: list[Job], sizes: dict[str, int], progress: Progress, watcher: Watcher | None
    ) -> dict[str, Run]:
        """The jobs' runs by key, stored ones too. Each new one is stored as soon as it is made."""
        runs = {job.key: run for job in jobs if (run := self._stored(job))}
        if runs:
            logger.info("reusing %d of %d runs", len(runs), len(jobs))
        pending = [job for job in jobs if job.key not in runs]
        for job in pending:
            # Its video is about to be replaced, so the old run must not outlive that.
            self._run_file(job).unlink(missing_ok=True)
        total, done, shown = sum(sizes[job.key] for job in pending), 0, 0

        def watch(frame: Frame, result: Result | None) -> None:
            nonlocal shown
            shown += 1
            progress(shown, total)
            if watcher:
                watcher(frame, result)

        progress(0, total)
        with closing(outcomes(pending, self._options, watch)) as finished:
            for job, outcome in finished:
                if isinstance(outcome, Run):
                    outcome.save(self._run_file(job), job.key)
                    runs[job.key] = outcome
                elif outcome:
                    failure = Failure(job.sequence.title, job.contender.name, outcome)
                    if failure not in self._findings.failures:
                        self._findings.failures.append(failure)
                done = shown = done + sizes[job.key]
                progress(done, total)
        return runs

    def _stored(self, job: Job) -> Run | None:
        if self._options.fresh or (job.video and not job.video.exists()):
            return None
        return Run.load(self._run_file(job), job.key)

    def _run_file(self, job: Job) -> Path:
        return self.output.run_file(job.contender.name, job.sequence, job.trial)

    def _collect(self, each: Plan, jobs: list[Job], runs: list[Run]) -> None:
        first, findings = jobs[0], self._findings
        name, sequence = first.contender.name, each.sequence
        findings.warnings += [warning for run in runs for warning in run.warnings]
        if labels := [job.trial.labels for job in jobs if job.trial.labels]:
            score = Score(name, sequence, runs, labels, each.attributes, bool(first.trial.clicks))
            findings.scores.append(score)
        elif first.video:
            video = first.video.relative_to(self.output.folder).as_posix()
            findings.flights.append(Flight(name, sequence, runs, video))
        if not isinstance(first.contender, Published):
            self.output.write_result(name, sequence, first.trial, runs[0])
            self.output.write_frames(name, sequence, runs[0])

    def _note_gaps(self) -> None:
        findings = self._findings
        scored = {score.tracker for score in findings.scores}
        published = [each.name for each in findings.contenders if isinstance(each, Published)]
        if missing := [name for name in published if name not in scored]:
            warning = f"no result for any of these sequences from {', '.join(missing)}"
            logger.warning("%s", warning)
            findings.warnings.append(warning)


def _frames(job: Job, each: Plan) -> int:
    """About how many frames a job shows."""
    frames = job.trial.frames
    return len(frames if job.trial.labels else frames[: -(-each.frames // frames.step)])


def _check_fit(contender: Contender, protocol: Protocol, target: Box | Point | None) -> None:
    if isinstance(contender, Published) and (target or protocol != Protocol()):
        raise InputError(f"{contender.name}'s results are of one plain pass, and fit no other run")
    from_point = protocol.click or protocol.clicks or (target and not isinstance(target, Box))
    if isinstance(contender, Peer) and from_point:
        raise InputError(f"{contender.name} cannot start from a click")
