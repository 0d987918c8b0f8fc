"""The method: score every setting, choose, repeat the choice on resamples, look again at a few, and decide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.deploy.rule import Rule
from reportgen.evaluation.age import age_in_days
from reportgen.evaluation.baseline import find_setting, policy_in_use, read_saved_rule
from reportgen.evaluation.caution import (
    CHALLENGER,
    NEGLIGIBLE_RISK,
    is_as_safe,
    rows_needed,
    selection_bias,
    with_margin,
)
from reportgen.evaluation.contest import contest
from reportgen.evaluation.decide import decide, find_doubts, find_faults
from reportgen.evaluation.effects import curve_similarity, parameter_effects
from reportgen.evaluation.expectation import expect_of_new_rule, expect_of_rule_in_use
from reportgen.evaluation.fitting import require_zone_in_order
from reportgen.evaluation.gates import Contender, check_gates
from reportgen.evaluation.measures import EvaluationOptions
from reportgen.evaluation.questions import LEADERS, look_again
from reportgen.evaluation.ranking import eligible, preferred_first, rank, standings
from reportgen.evaluation.saving import as_rule, deployable
from reportgen.evaluation.sweep import Sweep, require_grid_used, score_sweep
from reportgen.evaluation.workers import Workers
from reportgen.results.decision import Decision
from reportgen.results.evaluation import Caution, Evaluation
from reportgen.results.provenance import Input
from reportgen.results.setting import Setting
from reportgen.sources.files import changed
from reportgen.sources.model import Model
from reportgen.stats.intervals import Optimism
from reportgen.stats.objective import Objective
from reportgen.stats.selection import Selection, bootstrap_selection


@dataclass(frozen=True)
class Evaluator:
    models: Sequence[Model]
    config: Config
    origin: Origin
    workers: Workers
    keep_curves: bool

    def evaluate(self) -> Evaluation:
        config = self.config
        saved = read_saved_rule(config.baseline, self.origin)
        asked, bootstrap = config.objective, config.statistics.bootstrap
        if (rule := saved[0]) and len(rule.policy.cutoffs) > 1 and not config.recommend.predict:
            asked = replace(asked, top=rule.policy.is_top)
        keep_curves = self.keep_curves and not config.required_chance
        plain = score_sweep(
            self.models, EvaluationOptions(asked, bootstrap, keep_curves, bootstrap.resamples > 0), self.workers
        )
        require_grid_used(config.grid, self.models, plain)
        if not asked.conditions:
            return self._conclude(plain, None, *saved)

        risk = config.required_chance and 1 - config.required_chance
        evaluation = self._conclude(*self._with_margin(plain, risk), *saved)
        decision = evaluation.decision
        if "not_clearly_better" in decision.reasons and decision.contest and decision.contest.leads:
            # Its lead may be only that of a laxer threshold.
            safer = self._conclude(*self._as_safe_as(plain, decision.expected.risk or 0), *saved)
            return safer if safer.decision.action == "ship" else evaluation
        return evaluation

    def _as_safe_as(self, plain: Sweep, risk_in_use: float) -> tuple[Sweep, Caution | None]:
        """If no point can match a risk that is next to nothing, a negligible one will do."""
        sweep, caution = self._with_margin(plain, risk_in_use, is_challenge=True)
        is_matched = sweep.options.objective.margin is not None  # or else the plain sweep has stood
        if not is_matched and risk_in_use < NEGLIGIBLE_RISK:
            return self._with_margin(plain, NEGLIGIBLE_RISK, is_challenge=True)
        return sweep, caution

    def _with_margin(
        self, plain: Sweep, risk: float | None, is_challenge: bool = False
    ) -> tuple[Sweep, Caution | None]:
        """The sweep again, with the margin that keeps to this risk. If no point meets it, the plain one stands."""
        objective, bootstrap, among = plain.options.objective, plain.options.bootstrap, self.config.recommend.among
        allowed = eligible(plain, among)
        best = _winner(allowed, objective)
        if best.shortfall:
            return self._with_curves(plain), None
        selection = _repeat_choice(plain, allowed, best)
        bias = selection_bias(best, selection.optimism if selection else None, objective, len(allowed))
        cautious = with_margin(objective, 1 - bootstrap.confidence, bias, best)
        if risk is None:
            options = replace(plain.options, objective=cautious, keep_curves=False, replicated=False)
        else:
            careful = with_margin(objective, risk, CHALLENGER * bias if is_challenge else bias, best)
            options = replace(
                plain.options,
                objective=careful,
                keep_curves=self.keep_curves,
                cautious=None if careful == cautious else cautious,
            )
        guarded = self._score_again(plain, options)
        allowed = eligible(guarded, among)
        winner = _winner(allowed, options.objective)
        safest = _winner([guarded.summaries[setting.id].cautious or setting for setting in allowed], cautious)
        needs = [rows_needed(setting, options.objective) for setting in (winner, best) if winner.shortfall]
        caution = Caution(
            rank(eligible(plain, among), objective)[0][0] if objective.prefer else best,
            None if safest.shortfall else safest,
            bias,
            min(filter(None, needs), default=None),
            is_challenge,
        )
        return self._with_curves(plain) if risk is None or winner.shortfall else guarded, caution

    def _with_curves(self, sweep: Sweep) -> Sweep:
        if sweep.options.keep_curves == self.keep_curves:
            return sweep
        return self._score_again(sweep, replace(sweep.options, keep_curves=True))

    def _score_again(self, first: Sweep, options: EvaluationOptions) -> Sweep:
        sweep = score_sweep(self.models, options, self.workers)
        if altered := set(sweep.inputs) - set(first.inputs):
            raise changed(min(altered).path)
        return sweep

    def _conclude(
        self, sweep: Sweep, caution: Caution | None, saved_rule: Rule | None, rule_inputs: list[Input]
    ) -> Evaluation:
        config, origin, baseline = self.config, self.origin, self.config.baseline
        objective, bootstrap, settings = sweep.options.objective, sweep.options.bootstrap, sweep.settings
        allowed = eligible(sweep, config.recommend.among)
        contenders, tied = rank(allowed, objective)
        ranked = contenders if len(allowed) == len(settings) else rank(list(settings.values()), objective)[0]
        best, contenders = contenders[0], preferred_first(contenders, objective)
        winner, doubts = contenders[0], find_doubts(contenders)
        require_zone_in_order(objective, winner.point.direction)
        selection = _repeat_choice(sweep, allowed, winner)
        optimism = selection.optimism if selection else Optimism()

        rules = [(winner, winner.policy)]  # the new one, and then the one in use
        if baseline and (current := find_setting(baseline, saved_rule, sweep, origin)):
            rules.append((current, policy_in_use(baseline, saved_rule, current, objective)))
        look = look_again(sweep, rules, ranked, contenders, selection is not None, self.workers)

        new, in_use = look.assessments[0], look.assessments[1] if len(rules) > 1 else None
        bias = caution.bias if caution else 0
        expected, corrected = expect_of_new_rule(new, selection, bias, objective, bootstrap)
        kept = expect_of_rule_in_use(in_use, objective, bootstrap) if in_use else None
        compared = None
        if kept and look.block_counts:
            compared = contest(
                sweep,
                [setting for setting, _ in rules],
                look.block_counts,
                Optimism() if new.held_out else optimism,
                is_as_safe(new, bias, kept.risk, objective),
            )

        gates = check_gates(
            sweep.problem.gates(config.gates, objective),
            None if winner.shortfall else Contender(new.performance, winner.attributes, expected),
            Contender(in_use.performance, settings[in_use.setting].attributes) if in_use else None,
            partial(age_in_days, self.models, sweep),
            # With `among`, a doubt is about the new rule alone.
            in_doubt=() if not doubts else ["new"] if config.recommend.among else ["new", "in_use", "age"],
        )
        excesses = [limit for limit, _ in settings[in_use.setting].excesses] if in_use else []
        faults = find_faults(
            config, objective, new, expected, in_use, excesses, bool(winner.shortfall), gates, optimism
        )
        action, reasons = decide(doubts | faults, in_use is not None, compared)
        new_rule = None if winner.shortfall else deployable(new, expected, sweep, origin)
        decision = Decision(
            action, reasons, gates, new, in_use, compared, expected, new_rule if action == "ship" else None
        )
        if action == "keep" and in_use and kept:
            decision = replace(decision, expected=kept, rule=saved_rule or deployable(in_use, kept, sweep, origin))

        leaders = [sweep.summaries[setting.id] for setting in ranked[:LEADERS]]
        trials = {setting: run.trial for setting, run in sweep.runs.items() if run.trial}
        log_scaled = {name for trial in trials.values() for name in trial.log_scaled}
        traced = {setting: summary.traces for setting, summary in sweep.summaries.items() if self.keep_curves}
        traced |= look.traces
        return Evaluation(
            config=config,
            objective=objective,
            bootstrap=bootstrap,
            inputs=[*sweep.inputs, *rule_inputs],
            skipped=sweep.skipped,
            settings=settings,
            standings=standings(ranked, winner, allowed, selection, look.p_values),
            contenders=contenders,
            tied=tied if winner is best else [],
            threshold_range=selection.threshold_range if selection and not winner.multiclass else None,
            caution=caution,
            best=best,
            decision=decision,
            expected=expected,
            corrected=corrected,
            new_rule=new_rule,
            saved_rule=saved_rule,
            shared_groups=look.shared_groups,
            traces=traced,
            calibrations=look.calibrations,
            alternatives=look.alternatives,
            similarity=curve_similarity({leader.setting.id: leader.heights for leader in leaders}),
            effects=parameter_effects(winner, ranked, objective, log_scaled),
            rules={
                own.id: as_rule(own.id, own.policy, {"basis": "by_hand"}, sweep, origin)
                for own in ranked
                if traced.get(own.id)
            },
            trials=trials,
        )


def _winner(allowed: list[Setting], objective: Objective) -> Setting:
    return preferred_first(rank(allowed, objective)[0], objective)[0]


def _repeat_choice(sweep: Sweep, allowed: list[Setting], winner: Setting) -> Selection | None:
    replicates = list(filter(None, (sweep.summaries[setting.id].replicates for setting in allowed)))
    if winner.shortfall or not replicates:
        return None
    # A setting that breaks a limit does so in every resample.
    barred = np.full(sweep.options.bootstrap.resamples, np.inf, np.float32)
    replicates = [
        replace(own, shortfall=barred, merit=-barred) if setting.excesses else own
        for setting, own in zip(allowed, replicates, strict=True)
    ]
    prefer = sweep.options.objective.prefer
    prices = [prefer.price(setting.number(prefer.name)) for setting in allowed] if prefer else []
    return bootstrap_selection(
        replicates, allowed.index(winner), sweep.options.bootstrap, prices, prefer.within if prefer else 0
    )
