"""The tables that `hetbench features` adds for a panel: its equation, and how often each member was selected."""

import math
from collections.abc import Sequence

from hetbench.core.text import count, listed, quoted
from hetbench.views.formats import Record, Table

_MOST_REPLACEMENTS = 3


def equation_table(terms: Sequence[Record], method: str) -> Table:
    """Return the equation with a column of coefficients for each score. `terms` has a record for each coefficient."""
    intercepts = [term for term in terms if term["role"] == "intercept"]
    n_scores = len(intercepts)
    rows = [
        [_term(term), *(_number(own["coefficient"]) for own in terms[at : at + n_scores]), _number(term["if_missing"])]
        for at, term in enumerate(terms)
        if at % n_scores == 0
    ]
    header = [f"Coefficient for {own['class']}" for own in intercepts] if n_scores > 1 else ["Coefficient"]
    notes = [
        "Multiply each term by its coefficient, and add up the products and the intercept. The sum is the score.",
        *(_probabilities(intercepts) if "class" in intercepts[0] else _prediction(intercepts[0])),
        *_about_terms(terms),
        "This is the model that predicts new rows. The formats csv and json give every digit of its numbers.",
    ]
    return Table(f"The equation of {method}", ["Term", *header, "If missing"], [rows], notes)


def _number(value: float) -> str:
    """Write a number so that a spreadsheet can read it."""
    return "" if math.isnan(value) else f"{value:.7g}"


def _term(term: Record) -> str:
    name = f"{term['feature']} = {term['category']}" if term["category"] else term["feature"]
    if not math.isnan(term.get("floor", math.nan)):
        name = term["prepared"].replace("(x)", f"(max({term['feature']}, {_number(term['floor'])}))")
        name += f" = {term['category']}" * bool(term["category"])
    return name + " (covariate)" * (term["role"] == "covariate")


def _probabilities(intercepts: Sequence[Record]) -> list[str]:
    first, has_one_score = intercepts[0], len(intercepts) == 1
    share = " / (1 + exp(-score))" if has_one_score else " × exp(its score) / (the sum of exp(score) over the classes)"
    notes = [
        f"The probability of {quoted(own['class'])} is {_number(own['lowest'])} + "
        f"{_number(own['highest'] - own['lowest'])}{share}."
        for own in intercepts
    ]
    if "threshold" not in first:
        return [*notes, "The most probable class is predicted."]
    if has_one_score:
        return [*notes, f"That class is predicted if its probability is above {_number(first['threshold'])}."]
    each = ", ".join(f"{quoted(own['class'])} {_number(own['threshold'])}" for own in intercepts)
    return [*notes, f"A row gets the class whose probability is the greatest multiple of its threshold ({each})."]


def _prediction(intercept: Record) -> list[str]:
    ends = {"at least": intercept["lowest"], "at most": intercept["highest"]}
    limits = " and ".join(f"{words} {_number(end)}" for words, end in ends.items() if not math.isnan(end))
    notes = [f"The prediction is the score, but {limits}." if limits else "The prediction is the score."]
    if math.isnan(intercept["margin"]):
        return notes
    margin = _number(intercept["margin"])
    if slope := intercept["margin_slope"]:
        margin = f"max({margin} + {_number(slope)} × prediction, {_number(intercept['least_margin'])})"
    return [*notes, f"Its interval is the prediction ± {margin}" + ", within the target's limits" * bool(limits) + "."]


def _about_terms(terms: Sequence[Record]) -> list[str]:
    notes = []
    if example := next((_term(term) for term in terms if term["category"]), None):
        notes.append(f"A term such as {quoted(example)} is 1 if that is true of the row, and otherwise 0.")
    prepared = [term for term in terms if term.get("prepared") and "floor" not in term]
    if prepared:
        names = listed(map(quoted, dict.fromkeys(term["feature"] for term in prepared)), 3)
        notes.append(
            f"For {names}, the term is not the value in your file, but {prepared[0]['prepared']}. That depends on the "
            "rest of the row, so all the measured columns are still needed."
        )
    return notes


def members_table(members: Sequence[Record], others: Sequence[Record]) -> Table:
    """Return how often the splits selected each member, and what they selected when they did not."""
    by_share = sorted(others, key=lambda other: -other["selected"])
    rows = []
    for member in members:
        instead = [
            f"{other['feature']} ({other['selected']:.0%}, r = {other['correlation']:.2f})"
            for other in by_share
            if other["replaces"] == member["feature"]
        ]
        rows.append([member["feature"], f"{member['selected']:.0%}", ", ".join(instead[:_MOST_REPLACEMENTS])])
    n_others = sum(other["selected"] > 0 for other in others)
    notes = [
        "The panel was selected again on each split's training rows. 'Selected' is the share of those panels that had "
        "the member. A feature replaced it if it was in a panel that lacked the member, and is correlated with it. In "
        "brackets are that feature's own share, and the rank correlation.",
        f"The splits selected {count(n_others, 'other feature')} in all. They share most of their rows, so a new "
        "sample would change the panel more than they do.",
    ]
    return Table("The members, in the order of selection", ["Member", "Selected", "Replaced by"], [rows], notes, 3)
