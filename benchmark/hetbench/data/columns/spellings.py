"""Coding classes, groups and categories as integers, in a way that does not depend on how a file spells them.

Spellings that differ only in case, spacing or the way a number is written form a family. A family becomes one category
if it surely is one, like Control and CONTROL. If it may be several, like the genotypes Aa and aa, it is ambiguous, and
its spellings stay apart unless the user says to merge them.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, one_line, quoted

Codes = NDArray[np.int64]
Meaning = Decimal | str  # Numbers are exact decimals, because floats would merge long codes.
Family = list[str]  # spellings that are alike
Spellings = Literal["keep", "merge"] | None  # the user's choice, if any

MISSING, UNSEEN = -1, -2  # the codes of a missing value, and of a category that training lacks
TRUTH = {"1": 1, "true": 1, "yes": 1, "y": 1, "t": 1, "0": 0, "false": 0, "no": 0, "n": 0, "f": 0, "-1": -1}
KEEP_OR_MERGE = Text(
    "Give ", Option("spellings", "keep"), " if they differ, or ", Option("spellings", "merge"), " if they are the same."
)

_AS_TYPED = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "−": "-", "–": "-", "—": "-", " ": None})
_WORD = re.compile(r"[^\W\d_]+")
# These two-letter English words are not codes, so their case carries no meaning.
_SHORT_WORDS = re.compile(r"(?i)a[nst]|b[ey]|do|ex|i[fnst]|[gnst]o|o[fknr]|u[np]|[mr]e|my|we")
# 1,000 does not match.
_NUMERIC_CODE = re.compile(r"[-+]?(\d+\.?\d*|\.\d+|\d+,(?!\d{3}$)\d+)(e[-+]?\d{1,3})?", re.ASCII)


@dataclass(frozen=True)
class CategoryCoding:
    """The categories of one column, and the code of each."""

    names: tuple[str, ...]  # numbers first, by value, and then words in alphabetical order
    code_of: dict[str, int]  # the code of every spelling that was seen
    spellings: Spellings
    merged: list[Family]  # spellings that were taken for one category
    ambiguous: list[Family]  # spellings that may be one category or several, and were kept apart

    @classmethod
    def fit(cls, cells: list[str], is_missing: Callable[[str], bool], spellings: Spellings) -> Self:
        counts = Counter(cells)
        commonest_first = sorted(
            (cell for cell in counts if not is_missing(cell)), key=lambda cell: (-counts[cell], cell)
        )
        categories, ambiguous = _split_into_categories(commonest_first, spellings)
        meaning_of = {family[0]: _meaning(family[0]) for family in categories}
        categories.sort(key=lambda family: (isinstance(meaning_of[family[0]], str), meaning_of[family[0]], family))
        n_with_meaning = Counter(meaning_of.values())

        def name(spelling: str) -> str:
            meaning = meaning_of[spelling]
            is_named_by_value = isinstance(meaning, Decimal) and n_with_meaning[meaning] == 1
            return f"{Decimal(meaning).normalize():f}" if is_named_by_value else one_line(spelling)

        names = tuple(name(family[0]) for family in categories)
        code_of = {cell: code for code, family in enumerate(categories) for cell in family}
        return cls(names, code_of, spellings, [family for family in categories if len(family) > 1], ambiguous)

    @property
    def numbers(self) -> list[Decimal]:
        return [meaning for meaning in map(_meaning, self.names) if isinstance(meaning, Decimal)]

    def codes(self, cells: list[str], is_missing: Callable[[str], bool]) -> Codes:
        """Return the code of each cell. The cells may be from another file, which spells a category in a new way."""
        code_of = dict(self.code_of)
        if new := set(cells) - code_of.keys():
            key = _family_key(self.spellings)
            families = _grouped(self.code_of, key)
            for cell in new:
                code_of[cell] = MISSING if is_missing(cell) else self._code_of_new(cell, families.get(key(cell), []))
        return np.fromiter(map(code_of.__getitem__, cells), np.int64, len(cells))

    def _code_of_new(self, cell: str, family: Family) -> int:
        """Return the code for an unseen spelling. If training keeps spellings apart, a new one is UNSEEN."""
        tells_apart = self.spellings == "keep" or (self.ambiguous and not _surely_one([cell, *family]))
        if tells_apart and isinstance(_meaning(cell), str):
            return UNSEEN
        codes = {self.code_of[spelling] for spelling in family}
        return codes.pop() if len(codes) == 1 else UNSEEN

    def similar_names(self) -> list[Family]:
        """Return the sets of categories that differ only in punctuation, such as a final full stop."""
        families = _grouped(self.names, _rough_meaning).values()
        return [names for names in families if len(set(map(_meaning, names))) > 1]


def listed_families(families: list[Family]) -> str:
    return listed((" and ".join(map(quoted, family[:4])) for family in families), 4)


def without_case_or_punctuation(text: str) -> str:
    """Return the text in lower case, without spaces, a final full stop or punctuation within a word.

    Other punctuation stays, so 'A+' and 'A-' still differ.
    """
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"(?<=[^\W\d])[-_.](?=\w)|(?<=\w)[-_.](?=[^\W\d])|\s|(?<=.)\.$", "", text)


def _split_into_categories(cells: list[str], spellings: Spellings) -> tuple[list[Family], list[Family]]:
    """Return the spellings of each category, and the ambiguous families whose spellings were kept apart."""
    if spellings == "keep":
        return [[cell] for cell in cells], []
    always_merges = spellings == "merge" or {cell.lower() for cell in cells} <= TRUTH.keys()
    categories, ambiguous = [], []
    for family in _grouped(cells, _family_key(spellings)).values():
        if len(family) == 1 or always_merges or _surely_one(family):
            categories.append(family)
        else:
            parts = list(_grouped(family, _standard_spelling).values())
            categories += parts
            ambiguous.append(sorted(part[0] for part in parts))
    return categories, ambiguous


def _grouped(cells: Iterable[str], key: Callable[[str], Meaning]) -> dict[Meaning, Family]:
    families = defaultdict(list)
    for cell in cells:
        families[key(cell)].append(cell)
    return families


def _family_key(spellings: Spellings) -> Callable[[str], Meaning]:
    return _rough_meaning if spellings == "merge" else _meaning


def _meaning(cell: str) -> Meaning:
    """Return a cell's value if it is a number, or else its text without case or spaces."""
    text = cell.casefold().replace(" ", "") if cell.isascii() else cell.casefold().translate(_AS_TYPED)
    return Decimal(text.replace(",", ".")) if _NUMERIC_CODE.fullmatch(text) else text


def _rough_meaning(cell: str) -> Meaning:
    meaning = _meaning(cell)
    return meaning if isinstance(meaning, Decimal) else without_case_or_punctuation(cell.translate(_AS_TYPED))


def _standard_spelling(cell: str) -> str:
    """Return a cell without the differences that never matter: spaces, kinds of quote, and 1 against +1 or 1.0."""
    text, meaning = cell.translate(_AS_TYPED), _meaning(cell)
    if isinstance(meaning, str):
        return text
    if "e" in text.lower():
        return f"{meaning.normalize():f}"
    text = text.lstrip("+").replace(",", ".")
    text = re.sub(r"^(-?)\.", r"\g<1>0.", text)
    return re.sub(r"\.0*$", "", text)


def _surely_one(family: Family) -> bool:
    """Return whether the spellings are surely one category.

    Control and CONTROL are. The genotypes Aa and aa, the vowels hid and hId, and the codes 1.1 and 1.10 are not.
    """
    if len(set(map(_standard_spelling, family))) == 1:
        return True
    if "".join(filter(str.isalpha, family[0])).casefold() in ("no", "ok"):
        return True
    pairs = combinations(family[:50], 2)
    return not (_may_be_codes(family) or any(_differ_only_in_codes(*pair) for pair in pairs))


def _may_be_codes(spellings: Family) -> bool:
    """Return whether the case of the letters in these spellings may carry a meaning."""
    letters = "".join(filter(str.isalpha, spellings[0])).casefold()
    is_short = len(letters) < 3 and letters.isascii()
    is_like_a_genotype = re.fullmatch(r"((.)\2+)+", letters)
    if is_short or is_like_a_genotype:
        return True
    words = [word for cell in spellings for word in _WORD.findall(cell)]
    if all(word in (word.lower(), word.upper(), word.capitalize()) for word in words):
        return False
    with_pairs_lowered = {re.sub(r"(?i)(.)\1", lambda pair: pair[0].lower(), cell) for cell in spellings}
    return len(letters) <= 4 or len(with_pairs_lowered) == 1  # such as genoAa and genoAA


def _differ_only_in_codes(one: str, other: str) -> bool:
    """Return whether two spellings differ only in words whose case may matter, as Aa_male and aa_male do.

    'Type A' and 'type a' do not, because the first word shows that the case is only a style.
    """
    words, other_words = _WORD.findall(one), _WORD.findall(other)
    if list(map(str.casefold, words)) != list(map(str.casefold, other_words)):
        return False
    differing = [[word, twin] for word, twin in zip(words, other_words, strict=True) if word != twin]
    return bool(differing) and all(_may_be_codes(pair) and not _SHORT_WORDS.fullmatch(pair[0]) for pair in differing)
