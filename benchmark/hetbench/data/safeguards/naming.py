"""What the name of a column says of its role. A name is only ever one clue: each safeguard also looks at the values."""

import re
import unicodedata
from functools import lru_cache

from hetbench.data.safeguards import vocabulary

_BATCH_VALUE = re.compile(r"(?i)(b|batch|run|plate|lane|site|lab|cent(re|er)|study|chip|lot|kit)[\W_]?(\d+|[a-z])")
# A sex, a stage such as IIb, or a class of the TNM system such as pT2.
_CLINICAL_VALUE = re.compile(r"(?i:m|f|male|female)|(I{1,3}|IV)[a-cA-C]?|[cp]?[TN][0-4][a-c]?")
# A name may run these two together, as "MSrun" and "Messtag" do.
_STEP_AND_OCCASION = re.compile(
    f"({'|'.join(vocabulary.PROCESSING)})({'|'.join(vocabulary.OCCASIONS | vocabulary.BATCHES)})"
)


@lru_cache(maxsize=64)
def words(name: str) -> tuple[str, ...]:
    """Split a name such as "PatientID_2" into its words, in lower case and without digits or accents."""
    plain = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)))
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+", plain))


def _has_any(name: str, known: frozenset[str]) -> bool:
    return not known.isdisjoint(words(name))


def _head(name: str) -> str:
    """Return the word that says what the column is: "plate" for "assay_plate_id", but "size" for "plate_size"."""
    last = next((word for word in reversed(words(name)) if word not in vocabulary.QUALIFIERS), "")
    if last in vocabulary.SUBJECTS:
        return last
    return re.sub(r"(?<=[a-z]{3})(id|no|nr|num|nummer)$|(编号|番号)$", "", last)


def names_subjects(name: str) -> bool:
    return _head(name) in vocabulary.SUBJECTS and words(name)[0] not in vocabulary.COUNTING


def names_rows(name: str) -> bool:
    """Return whether a name is like that of an identifier, of rows or of anything else."""
    own = words(name)
    if not own or own[-1] in ("index", "idx"):  # unlike a body mass index
        return len(own) == 1 or (len(own) == 2 and own[0] in vocabulary.ROW_KINDS)
    if own[-1] in vocabulary.ROW_NAMES or own[0] == "id":
        return True
    is_a_kind_of_row, is_numbered = _head(name) in vocabulary.ROW_KINDS, own[-1] in vocabulary.NUMBERING
    return (is_a_kind_of_row or is_numbered) if len(own) == 1 else (is_a_kind_of_row and is_numbered)


def is_clinical(name: str) -> bool:
    """Return whether a name describes the subject or the disease, and not how a sample was collected or processed."""
    return _has_any(name, vocabulary.CLINICAL)


def are_clinical(values: list[str]) -> bool:
    """Return whether the values are sexes or stages of a disease."""
    return all(map(_CLINICAL_VALUE.fullmatch, values))


def names_a_quantity(name: str) -> bool:
    """Return whether a name is that of something measured or counted, as "dose_mg" and "n_visits" are."""
    return _head(name) in vocabulary.QUANTITIES or (len(words(name)) > 1 and words(name)[0] in ("n", "count"))


def names_batches(name: str, values: list[str]) -> bool:
    """Return whether the name, or values such as "B1" and "B2", are those of batches."""
    own, head = set(words(name)), _head(name)
    if names_a_quantity(name):
        return False
    if "batch" in name.lower() or own in ({"source"}, {"data", "source"}, {"flow", "cell"}):
        return True
    if head in vocabulary.BATCHES_IF_ALONE and len(own - vocabulary.QUALIFIERS) == 1:
        return True
    is_an_occasion = head in vocabulary.OCCASIONS and _has_any(name, vocabulary.PROCESSING)
    is_named = head in vocabulary.BATCHES or is_an_occasion or bool(_STEP_AND_OCCASION.fullmatch("".join(words(name))))
    return (is_named or all(map(_BATCH_VALUE.fullmatch, values))) and not is_clinical(name)


def names_birth(name: str) -> bool:
    return _has_any(name, vocabulary.BIRTH)


def names_times(name: str) -> bool:
    """Return whether a name is that of a point in time, as "date" and "model_year" are, and "years_employed" is not."""
    return (_head(name) in vocabulary.TIME_UNITS or names_time_of_collection(name)) and not names_birth(name)


def names_time_of_collection(name: str) -> bool:
    """Return whether a name says when a row was collected, as "date", "study_day" and "run_order" do."""
    head = _head(name)
    is_a_step = head == "order" or (head in vocabulary.TIME_UNITS and head != "time")  # "run_time" is a duration
    return _has_any(name, vocabulary.DATES) or (is_a_step and _has_any(name, vocabulary.COLLECTING))


def is_plain_year(name: str) -> bool:
    return len(words(name)) == 1 and _has_any(name, vocabulary.YEARS)


def names_follow_up(name: str) -> bool:
    return bool(re.search(vocabulary.FOLLOW_UP, " ".join(words(name))))


def is_plain_duration(name: str) -> bool:
    """Return whether a name says only that it is a length of time, as "time" and "days" do."""
    return bool(words(name)) and set(words(name)) <= vocabulary.DURATIONS | {"in", "obs", "observed", "event", "stop"}


def names_an_event(name: str) -> bool:
    return bool(re.search(vocabulary.EVENT, " ".join(words(name))))


def suggests_a_role(name: str) -> bool:
    tests = names_subjects, names_rows, names_times, names_an_event
    return any(test(name) for test in tests) or names_batches(name, [""])
