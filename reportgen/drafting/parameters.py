"""What each parameter is: settings to choose among, folds to pool, or the parts of a split."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from reportgen.drafting.blocks import Block
from reportgen.drafting.config import Draft
from reportgen.drafting.questions import Flags, Option, Question
from reportgen.drafting.vocabulary import CHOOSING_PARTS, CONFIRMING_PARTS, PARTS, are_folds, senses
from reportgen.errors import InputError, listing
from reportgen.values import Value, ascending, params_key, parse_value, spelling

Aspect = Callable[[Block], int]
_UNNAMED = ("run", "score", "pred", "prob")  # as `shared_pattern` calls numbers that nothing explains


@dataclass
class Parameters:
    draft: Draft
    flags: Flags
    blocks: list[Block]
    columns: Sequence[str]  # those that are columns
    folds: list[str]
    pooled: list[str]  # the label and the split, which are no part of a setting either

    def settle(self) -> list[Block]:
        """Writes their roles into the draft, and gives the blocks that are then used."""
        self._refuse_unknown()
        for given in self.flags.all("--only"):
            name, _, values = given.partition("=")
            whole = spelling(parse_value(values)) in map(spelling, self._values(name))
            self._keep_only(name, [parse_value(value) for value in ([values] if whole else values.split(","))])
        self.folds += [name for name in self._names if name in self.flags.all("--fold") and name not in self.folds]
        self.folds = [name for name in self.folds if name not in self.flags.all("--compare")]
        for name in self._undecided:
            if {str(value).lower() for value in self._values(name)} <= set(PARTS):
                self._split_by(name)
            elif are_folds(name, self._values(name)):
                self.folds.append(name)
        for aspect in (attrgetter("coverage"), attrgetter("rows")):
            while changing := self._changing(aspect):
                if not self._is_counter(changing):
                    raise self._different_rows(changing, aspect)
                self.folds.append(changing)
        for name in (name for name in self._undecided if self._is_counter(name) or self._may_be_an_input(name)):
            if not all(block.is_telling for block in self.blocks):
                raise self._maybe_the_same_rows(name)
        self._write()
        return self.blocks

    @property
    def _names(self) -> list[str]:
        return list(self.blocks[0].params)

    @property
    def settings(self) -> list[str]:
        return [name for name in self._names if name not in (*self.folds, *self.pooled)]

    @property
    def _undecided(self) -> list[str]:
        return [
            name for name in self.settings if name not in self.flags.all("--compare") and len(self._values(name)) > 1
        ]

    def _values(self, name: str) -> list[Value]:
        return sorted(
            {spelling(own): own for own in (block.params.get(name) for block in self.blocks)}.values(), key=ascending
        )

    def _refuse_unknown(self) -> None:
        for flag in ("--only", "--fold", "--compare"):
            for name in (given.partition("=")[0] for given in self.flags.all(flag)):
                if name not in self._names:
                    fix = f"Use one of {listing(self._names)}." if self._names else "Leave it out."
                    raise InputError(flag, f"there is no parameter or column {name!r} to go by", fix)

    def _keep_only(self, name: str, values: Sequence[Value], why: str = "") -> None:
        keys = set(map(spelling, values))
        kept = [block for block in self.blocks if spelling(block.params.get(name)) in keys]
        if not kept:
            raise InputError("--only", f"no file has {name}={values[0]}", f"Use some of {listing(self._values(name))}.")
        unused = {block.file for block in self.blocks} - {block.file for block in kept}
        self.draft.left_out |= dict.fromkeys(sorted(unused), why or f"another value of {name}")
        if name in self.columns:
            self.draft.told.append(f"Only the rows where {name} is {listing(values)}")
        self.blocks, self.draft.grid[name] = kept, list(values)

    def _split_by(self, name: str) -> None:
        """Training rows flatter, so they are used only if there are no others."""
        by_setting, others = defaultdict(set), [own for own in self.settings if own != name]
        for block in self.blocks:
            by_setting[params_key({own: block.params[own] for own in others})].add(block.params[name])
        shared = set.intersection(*by_setting.values()) or self._values(name)
        parts = sorted(map(str, shared), key=lambda part: PARTS.index(part.lower()))
        choose, confirm = (
            [part for part in parts if part.lower() in own] for own in (CHOOSING_PARTS, CONFIRMING_PARTS)
        )
        if not (choose and confirm):
            self._keep_only(name, parts[:1], f"not the {parts[0]} rows")
            return
        self._keep_only(name, [choose[0], confirm[0]], "neither the rows to choose on nor those to confirm on")
        self.pooled.append(name)
        del self.draft.grid[name]
        self.draft.entry["split"] = {"column": name, "choose": choose[0], "confirm": confirm[0]}
        self.draft.told.append(f"Split by {name}: the choice is made on {choose[0]!r}, and confirmed on {confirm[0]!r}")

    def _rows(self, aspect: Aspect) -> dict[tuple[Value, ...], object]:
        """A fingerprint of each setting's rows."""
        found, settings, others = defaultdict(set), self.settings, [*self.folds, *self.pooled]
        for block in self.blocks:
            where = tuple(block.params.get(name) for name in others)
            found[tuple(block.params[name] for name in settings)].add((where, aspect(block)))
        return {setting: frozenset(rows) for setting, rows in found.items()}

    def _changing(self, aspect: Aspect) -> str | None:
        """The parameter that says most of which rows a setting has, if they are not all the same."""
        rows, settings = self._rows(aspect), self.settings

        def variety(name: str) -> tuple[int, int]:
            """How many sets of rows go with one of its values, at most. Of equals, the one with fewer values."""
            by_value = defaultdict(set)
            for setting, own in rows.items():
                by_value[setting[settings.index(name)]].add(own)
            return max(map(len, by_value.values())), len(by_value)

        within, undecided = defaultdict(set), self._undecided
        for setting, own in rows.items():
            within[tuple(setting[at] for at, name in enumerate(settings) if name not in undecided)].add(own)
        return min(undecided, key=variety) if any(len(own) > 1 for own in within.values()) else None

    def _is_counter(self, name: str) -> bool:
        values = self._values(name)
        is_counted = any(values == list(range(start, start + len(values))) for start in (0, 1))
        return is_counted and name.rstrip("0123456789") in _UNNAMED

    def _may_be_an_input(self, name: str) -> bool:
        is_worded = all(isinstance(value, str) for value in self._values(name))
        return name in self.columns and is_worded and "setting" not in senses(name)

    def _different_rows(self, name: str, aspect: Aspect) -> Question:
        at, by_value = self.settings.index(name), defaultdict(set)
        for setting, rows in self._rows(aspect).items():
            by_value[setting[at]].add(rows)
        alike = defaultdict(list)
        labels: dict[Value, set[str]] = defaultdict(set)
        for block in self.blocks:
            labels[block.params[name]].update(block.labels)
        for value in self._values(name):
            # One that has a single class cannot stand alone.
            if len(labels[value]) > 1:
                alike[frozenset(by_value[value])].append(str(value))
        only = [
            Option(f"Report only on {name} {listing(values, most=4)}", [("--only", f"{name}={','.join(values)}")])
            for values in sorted(alike.values(), key=len, reverse=True)[:8]
        ]
        options = [*only, *self._no_setting(name)]
        if sum(map(len, alike.values())) == len(by_value):
            options.append(Option("Compare them as settings all the same", [("--compare", name)]))
        cause = f"{name} is {listing(self._values(name), most=4)} on different rows, so those may not be rivals"
        return Question(self.blocks[0].file, cause, options)

    def _maybe_the_same_rows(self, name: str) -> Question:
        cause = f"cannot tell whether the {len(self._values(name))} values of {name} are rivals on the same rows"
        options = [*self._no_setting(name), Option("They are settings to choose among", [("--compare", name)])]
        return Question(self.blocks[0].file, cause, options)

    def _no_setting(self, name: str) -> list[Option]:
        pool = Option("They are folds, repeats or parts of the data, to be pooled", [("--fold", name)])
        unused = Option("It is an ordinary column, and says nothing of settings", [("--unused", name)])
        return [pool, unused] if name in self.columns else [pool]

    def _write(self) -> None:
        draft = self.draft
        for name in self.folds:
            listed = f" is {listing(self._values(name), most=6)}" if name in self._names else ""
            draft.told.append(f"Folds, pooled: {name}{listed}")
            if draft.grid.get(name) == "auto":
                del draft.grid[name]
        if self.folds:
            draft.entry["fold"] = self.folds[0] if len(self.folds) == 1 else self.folds
        if len(set(self._rows(attrgetter("coverage")).values())) > 1:
            draft.entry["same_rows"] = False
        for name in self.settings:
            if len(values := self._values(name)) > 1:
                draft.told.append(f"Settings: {name} is {listing(values, most=6)}")
