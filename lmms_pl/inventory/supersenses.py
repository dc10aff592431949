"""WordNet's lexicographer files, or supersenses, by the numbers that sense keys give them."""

_NOUNS = """Tops act animal artifact attribute body cognition communication event feeling food group
    location motive object person phenomenon plant possession process quantity relation shape state
    substance time"""
_VERBS = """body change cognition communication competition consumption contact creation emotion
    motion perception possession social stative weather"""

SUPERSENSES = (
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUNS.split()),
    *(f"verb.{name}" for name in _VERBS.split()),
    "adj.ppl",
)


def supersense_of(key: str) -> str | None:
    """The supersense of one of a wordnet's keys.

    >>> supersense_of("bank%1:17:01::"), supersense_of("bank%2:40:00::")
    ('noun.object', 'verb.possession')
    """
    number = int(key.rpartition("%")[2].split(":")[1])
    return SUPERSENSES[number] if number < len(SUPERSENSES) else None
