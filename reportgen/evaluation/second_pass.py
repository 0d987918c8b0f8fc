"""The second pass: questions about a few settings, gathered so that each of their files is read once more."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from types import GenericAlias
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, get_type_hints

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.measures import EvaluationOptions, Measures
from reportgen.evaluation.sweep import Sweep
from reportgen.evaluation.workers import Job, Workers
from reportgen.lazy import Once
from reportgen.results.provenance import Input
from reportgen.results.setting import SettingId
from reportgen.sources.files import changed
from reportgen.sources.rows import CHOOSE, CONFIRM
from reportgen.sources.task import Contents, Task

Answer = TypeVar("Answer")
Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Reread:
    """One setting's rows, which every analysis is given first."""

    setting: SettingId
    choosing: Measures
    held_out: Measures | None

    @classmethod
    def of(cls, setting: SettingId, task: Task, contents: Contents, options: EvaluationOptions) -> "Reread":
        given = SettingId(setting.params, setting.score_name)
        if (candidate := next((found for found in contents.candidates if found.id == given), None)) is None:
            raise changed(task.sources[0].name)
        predictions = candidate.load(options.excluded)
        predictions = predictions.flipped() if setting.flipped else predictions
        held_out = None if predictions.fields.parts is None else Measures(predictions.part(CONFIRM), options)
        return cls(setting, Measures(predictions.part(CHOOSE), options), held_out)

    @property
    def judging(self) -> Measures:
        """A rule is judged on the rows that had no say in it, if there are any."""
        return self.held_out or self.choosing

    @property
    def influence(self) -> Floats:
        """Each choosing row's on the AUC, or on its macro average."""
        mean: Floats = np.mean(list(self.choosing.influences.values()), axis=0)
        return mean


class Rival:
    """Another setting, as an argument of an analysis that pairs their rows. Each process reads it once."""

    def __init__(self, setting: SettingId, sweep: Sweep) -> None:
        self.setting, self.task, self._options = setting, sweep.tasks[setting], sweep.options
        self._once = Once[tuple[Floats, list[Input]]]()

    def read(self) -> tuple[Floats, list[Input]]:
        """Its rows' influence on the AUC, in the order of their keys, and the files that they came from."""
        return self._once.get(None, self._read)

    def _read(self) -> tuple[Floats, list[Input]]:
        contents = self.task.open()
        rows = Reread.of(self.setting, self.task, contents, self._options)
        return rows.influence[rows.choosing.predictions.key_order], contents.inputs


class Question(NamedTuple):
    setting: SettingId
    analysis: Callable[..., Any]
    arguments: tuple[Any, ...]

    @property
    def rivals(self) -> list[Rival]:
        return [argument for argument in self.arguments if isinstance(argument, Rival)]

    @property
    def identity(self) -> list[Any]:
        arguments = [argument.setting if isinstance(argument, Rival) else argument for argument in self.arguments]
        return [self.setting, self.analysis.__name__, arguments]


class SecondPass:
    """`ask` gives a future, which holds its answer once `run` has returned."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self._asked: dict[Task, list[tuple[Question, Future[Any]]]] = defaultdict(list)

    def ask(
        self,
        setting: SettingId,
        analysis: Callable[Concatenate[Reread, Arguments], Answer],
        *arguments: Arguments.args,
        **_: Arguments.kwargs,
    ) -> Future[Answer]:
        """The analysis must annotate what it returns, by which the cache reads the answer back."""
        future = Future[Answer]()
        self._asked[self._sweep.tasks[setting]].append((Question(setting, analysis, arguments), future))
        return future

    def run(self, workers: Workers) -> None:
        jobs = [self._job(task, [question for question, _ in asked]) for task, asked in self._asked.items()]
        known = set(self._sweep.inputs)
        for asked, (answers, inputs) in zip(self._asked.values(), workers.run("Comparing", jobs), strict=True):
            if altered := set(inputs) - known:
                raise changed(min(altered).path)
            for (_, future), answer in zip(asked, answers, strict=True):
                future.set_result(answer)

    def _job(self, task: Task, questions: Sequence[Question]) -> Job[Any]:
        options = self._sweep.options
        kinds = GenericAlias(tuple, tuple(get_type_hints(question.analysis)["return"] for question in questions))
        return Job(
            call=partial(_answer, questions=questions, options=options),
            tasks=[task, *dict.fromkeys(rival.task for question in questions for rival in question.rivals)],
            details=(options, [question.identity for question in questions]),
            returns=kinds,
        )


def _answer(
    task: Task, questions: Sequence[Question], options: EvaluationOptions
) -> tuple[tuple[Any, ...], list[Input]]:
    contents, answers = task.open(), {}
    for setting in dict.fromkeys(question.setting for question in questions):  # one setting's rows at a time
        rows = Reread.of(setting, task, contents, options)
        for at, question in enumerate(questions):
            if question.setting == setting:
                answers[at] = question.analysis(rows, *question.arguments)
    of_rivals = [read for question in questions for rival in question.rivals for read in rival.read()[1]]
    return tuple(answer for _, answer in sorted(answers.items())), [*contents.inputs, *of_rivals]
