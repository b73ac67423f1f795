"""Telling from the names of classes which of them a reader would take as the positive one."""

import re
from collections.abc import Sequence
from typing import Any

_POSITIVE = re.compile(
    r"yes|true|\+|pos(itive)?|cases?|diseased?|ill|sick|affected|patients?|abnormal|malignant|cancer|tumou?r|infected"
    r"|present|detected|event|dead|died|death|deceased|relapsed?|recurrence|responders?"
)
_NEGATIVE = re.compile(
    r"no|false|-|neg(ative)?|(healthy )?controls?|ctrl|healthy|well|unaffected|normal|benign|uninfected|absent|none"
    r"|alive|(no|not|non) .+|nonresponders?"
)
# These mean yes and no only beside each other: 1 may also be the first of several groups, and F may be female.
_PAIRS = (("1", "0"), ("1", "-1"), ("y", "n"), ("t", "f"))


def positive_candidates(names: Sequence[Any]) -> list[int]:
    """Return the positions of the names that mean yes or, if there are none, of those that do not mean no."""
    words = list(map(_plain, names))
    for yes, no in _PAIRS:
        if sorted(words) == sorted((yes, no)):
            return [words.index(yes)]
    positive = [at for at, word in enumerate(words) if _POSITIVE.fullmatch(word)]
    not_negative = [at for at, word in enumerate(words) if not _NEGATIVE.fullmatch(word)]
    return positive or not_negative or list(range(len(words)))


def _plain(name: Any) -> str:
    text = str(name).casefold().replace("−", "-").strip()
    try:
        return f"{float(text):g}"
    except ValueError:
        return re.sub(r"(?<=\w)[-_ ]+(?=\w)", " ", text)
