"""What the name of a column says of its role. A name is only ever one clue: each safeguard also looks at the values."""

import re
from functools import lru_cache


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NUMBERING = _any_of("id ids no nr num number code key idx index name label identifier uid")
_SUBJECTS = _any_of(
    """subject subj subjid usubjid patient pat pt pid ptid patid patno patnum participant person individual indiv ind
    donor volunteer respondent student child mother family household twin pair animal mouse rat dog cow pig sheep fish
    bird plant tree litter host customer client user player speaker molecule mrn proband paciente sujet sujeto"""
)
_ROW_NAMES = _any_of(
    "id idnum idno idnr uid uuid guid index idx accession barcode serial unnamed rowid rownum rownames obs"
)
_ROW_KINDS = _SUBJECTS | _any_of("sample specimen record row case order entry observation seq sequence study tube")
_BATCHES = _any_of(
    """batch plate run lane flowcell chip slide array sentrix site centre center hospital clinic institution facility
    lab laboratory study cohort dataset experiment instrument machine scanner sequencer platform device analyser
    analyzer operator technician tech kit lot plex pool session tray rack gel shipment vendor manufacturer
    charge lote centro zentrum standort platte klinik"""
)
_PROCESSING = _any_of(
    "processing processed extraction sequencing seq acquisition prep preparation scan assay collection run recruitment"
)
_OCCASIONS = _any_of("date day week round wave group set method protocol location place source phase")
_CLINICAL = _any_of(
    """sex gender age race ethnicity ancestry tissue organ cell celltype type subtype stage grade diagnosis dx disease
    condition status treatment therapy drug dose arm smoking smoker diet bmi genotype strain species tumour tumor cancer
    primary biopsy anatomic anatomical body lesion infection metastasis metastatic onset injection histology severity
    localization localisation response outcome menopause phenotype cluster louvain leiden"""
)
_BATCH_VALUE = re.compile(r"(?i)(b|batch|run|plate|lane|site|lab|cent(re|er)|study|chip|lot|kit)[\W_]?(\d+|[a-z])")
_TIME_UNITS = _any_of("date datetime timestamp time year yr month week day period quarter")
_BIRTH = _any_of("birth birthdate birthday dob born geburtsdatum")
_DURATIONS = _any_of("time times t day days week weeks month months year years yrs duration")
_FOLLOW_UP = re.compile(
    r"surv|follow|\b(fu|os|rfs|pfs|dfs|efs|dss|dmfs|pfi|tte|ttp|lenfol)(time)?\b|\b(time|days) to\b"
)
_EVENT = re.compile(
    r"status|event|death|dead|died|decease|cens|relaps|recur|progress|surviv|vital|fustat|\b(os|rfs|pfs|dfs)\b"
)


@lru_cache(maxsize=64)
def words(name: str) -> tuple[str, ...]:
    """Split a name such as "PatientID_2" into its words, in lower case and without digits."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def _head(name: str) -> str:
    """Return the word that says what the column is: "plate" for "assay_plate_id", but "size" for "plate_size"."""
    own = [word for word in words(name) if word not in _NUMBERING]
    return (
        re.sub(r"(?<=[a-z]{3})(id|no|nr|num)$", "", own[-1]) if own and own[-1] not in _SUBJECTS else "".join(own[-1:])
    )


def names_subjects(name: str) -> bool:
    is_a_count = words(name)[:1] in (("n",), ("num",), ("number",), ("no",))
    return _head(name) in _SUBJECTS and not is_a_count


def names_rows(name: str) -> bool:
    """Return whether it is named like an identifier, of rows or of anything else."""
    own = words(name)
    if not own or own[-1] in ("index", "idx"):  # unlike a body mass index
        return len(own) == 1 or (len(own) == 2 and own[0] in _ROW_KINDS)
    is_numbered = _head(name) in _ROW_KINDS and (len(own) == 1 or own[-1] in _NUMBERING)
    return own[-1] in _ROW_NAMES or own[0] == "id" or is_numbered or (len(own) == 1 and own[0] in _NUMBERING)


def is_clinical(name: str) -> bool:
    """Return whether it describes the subject or the disease, and not how the sample was collected or processed."""
    return not _CLINICAL.isdisjoint(words(name))


def names_batches(name: str, values: list[str]) -> bool:
    own = set(words(name))
    if "batch" in name.lower() and _head(name) != "size":
        return True
    is_an_occasion = _head(name) in _OCCASIONS and not _PROCESSING.isdisjoint(own)
    is_named = _head(name) in _BATCHES or is_an_occasion or own in ({"source"}, {"data", "source"}, {"flow", "cell"})
    has_clinical_sense = is_clinical(name) and own != {"flow", "cell"}
    return (is_named or all(map(_BATCH_VALUE.fullmatch, values))) and not has_clinical_sense


def names_birth(name: str) -> bool:
    return not _BIRTH.isdisjoint(words(name))


def names_times(name: str) -> bool:
    """Return whether it is named like a point in time, as "date" and "sample_day" are, and "years_employed" is not."""
    return (_head(name) in _TIME_UNITS or "date" in words(name)) and not names_birth(name)


def names_dates(name: str) -> bool:
    return not {"date", "datetime", "timestamp"}.isdisjoint(words(name))


def suggests_a_role(name: str) -> bool:
    return (
        names_subjects(name)
        or names_rows(name)
        or names_batches(name, [""])
        or names_times(name)
        or names_an_event(name)
    )


def names_follow_up(name: str) -> bool:
    return bool(_FOLLOW_UP.search(" ".join(words(name))))


def is_plain_duration(name: str) -> bool:
    """Return whether it is named only as a length of time, as "time" and "days" are."""
    return bool(words(name)) and set(words(name)) <= _DURATIONS | {"in", "obs", "observed", "event", "stop"}


def names_an_event(name: str) -> bool:
    return bool(_EVENT.search(" ".join(words(name))))
