"""The words by which `naming` knows a column's role. They are in lower case and have no accents.

Each set has the English words first, and then the commonest ones of some other languages.
"""


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These follow another word without changing what the column is, as in "plate_id" and "scanner_model".
NUMBERING = _any_of("id ids no nr num number code key idx index name label identifier uid nummer numero codigo")
QUALIFIERS = NUMBERING | _any_of("model version")
COUNTING = _any_of("n num number no total count anzahl")  # these come first, as in "n_sites"

SUBJECTS = _any_of(
    """subject subj subjid usubjid patient pat pt pid ptid patid patno patnum participant person individual indiv ind
    donor volunteer respondent student child mother family household twin pair animal mouse rat dog cow pig sheep fish
    bird plant tree litter host customer client user player speaker molecule mrn
    proband patienten probanden teilnehmer spender tier maus ratte paciente participante sujeto individuo raton sujet
    individu souris paziente soggetto pacjent пациент 患者 受试者 被験者"""
)
ROW_NAMES = _any_of(
    "id idnum idno idnr uid uuid guid index idx accession barcode serial unnamed rowid rownum rownames obs"
)
ROW_KINDS = SUBJECTS | _any_of(
    """sample specimen record row case order entry observation seq sequence study tube
    muestra amostra echantillon campione"""
)

BATCHES = _any_of(
    """batch plate run lane flowcell chip slide array sentrix site centre center hospital clinic institution facility
    lab laboratory study cohort dataset experiment instrument machine scanner sequencer platform device analyser
    analyzer operator technician tech kit lot plex pool session tray rack gel shipment vendor manufacturer
    chargen platte lauf zentrum standort klinik gerat geraet lote placa centro laboratorio operador laboratoire
    hopital operateur lotto piastra ospedale партия 批次 中心 バッチ 施設"""
)
BATCHES_IF_ALONE = _any_of("charge labor")  # German words that mean something else in "net_charge" and "induced_labor"
# A step of the processing and an occasion name a batch together, as in "extraction_day".
PROCESSING = _any_of(
    """processing processed extraction sequencing seq acquisition prep preparation scan assay collection run recruitment
    measurement analysis ms lcms pcr mess analyse"""
)
OCCASIONS = _any_of("date day week round wave group set method protocol location place source phase tag datum serie")

CLINICAL = _any_of(
    """sex gender age race ethnicity ancestry tissue organ cell celltype type subtype stage grade diagnosis dx disease
    condition status treatment therapy drug dose arm smoking smoker diet bmi genotype strain species tumour tumor cancer
    primary biopsy anatomic anatomical body lesion infection metastasis metastatic onset injection histology severity
    localization localisation response outcome menopause phenotype cluster louvain leiden ecog nyha gleason tnm
    cultivar variety breed
    geschlecht alter gewebe stadium diagnose therapie behandlung sorte sexo edad idade tejido estadio diagnostico
    tratamiento variedad sexe stade traitement sesso 性别 性別 年龄 年齢"""
)
QUANTITIES = _any_of(
    """age dose temperature temp concentration conc pressure weight mass height length depth width size area volume
    distance speed wavelength frequency voltage price cost income salary amount count level score scale rating
    mg kg ml mm cm km nm hz ppm pct percent
    alter dosis temperatur gewicht preis edad temperatura peso precio poids prix"""
)

DATES = _any_of("date datetime timestamp datum fecha 日期 日付 дата")
YEARS = _any_of("year yr jahr ano annee anno")
TIME_UNITS = DATES | YEARS | _any_of("time month week day period quarter monat woche tag semana dia semaine jour")
# A time of one of these says when a row was collected, as "study_day" does and "model_year" does not.
COLLECTING = PROCESSING | _any_of("study sample sampling survey enrolment enrollment inclusion calendar injection")
BIRTH = _any_of("birth birthdate birthday dob born geburtsdatum nacimiento nascimento naissance nascita")
DURATIONS = _any_of(
    """time times t day days week weeks month months year years yrs duration
    zeit tage monate jahre tiempo tempo dias meses temps jours mois giorni mesi"""
)

# These two are regular expressions, which are sought in a name's words with spaces between them.
FOLLOW_UP = (
    r"surv|follow|\b(fu|os|rfs|pfs|dfs|efs|dss|dmfs|pfi|tte|ttp|lenfol)(time)?\b|\b(time|days) to\b"
    r"|beobachtung|ue?berleb|seguim|superviv|sobrevi|suivi|sopravviv|随访|生存"
)
EVENT = (
    r"status|event|death|dead|died|decease|cens|relaps|recur|progress|surviv|vital|fustat|\b(os|rfs|pfs|dfs)\b"
    r"|storben|\btod\b|re[cz]idiv|ereignis|muert|fallec|obito|deces|死亡"
)
