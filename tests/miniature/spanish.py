"""A miniature Spanish: two wordnets, a dictionary, and files of ELEXIS and MCL-WiC."""

import json

from tests.miniature.wordnet import SYNSETS, offset

WORDNET = [
    ("shore", "lemma", "orilla"),
    ("lender", "lemma", "banco"),
    ("lender", "lemma", "caja de ahorros"),
    ("lender", "spa:def", "0\tempresa que presta"),
    ("lender", "spa:exe", "0\tpregunta en un banco"),
    ("lender", "eng:def", "0\tnot Spanish"),
    ("row", "lemma", "banco"),
    ("slope", "lemma", "GAP!"),
    ("clever", "lemma", "listo"),
    ("sprint", "lemma", "correr"),
]
WIKTIONARY = [("mouse", "spa:lemma", "ratón"), ("pointer", "spa:lemma", "ratón")]
WIKTIONARY += [("lender", "spa:lemma", "banco"), ("pet", "als:lemma", "baba")]

DICTIONARY = """lemma\tupos\tsense_id\tdefinition
banco\tNOUN\tb-0\tAsiento largo &amp; duro.
banco\tNOUN\tb-1\tEmpresa que presta dinero.
ratón\tNOUN\tr-0\tRoedor de cola larga.
caja de ahorros\tMWE\tc-0\tUn banco.
"""
ENGLISH_DICTIONARY = """lemma\tupos\tsense_id\tdefinition
bank\tNOUN\te-0\ta firm that lends
bank\tNOUN\te-1\ta row of switches
mouse\tNOUN\te-2\ta small rodent with a long tail
"""
# Each word is its form, or its form, lemma and label.
SENTENCES = {
    "es": [
        "El banco/banco/b-1 presta",
        "Los ratones/ratón/r-0 y bancos/banco/bn:1n",
        "Un banco/banco/b-0",
    ],
    "en": ["The bank/bank/e-0 lends", "The mice/mouse/e-2 run", "A bank/bank/e-0 or bank/bank/e-1"],
}


def write_omw(corpora):
    for path, header, rows in (
        (
            "omw-1.4/mcr/wn-data-spa.tab",
            "Made-up Wordnet\tspa\thttp://example.org/\tCC BY 3.0 ",
            WORDNET,
        ),
        (
            "extended_omw/wikt/wn-wikt-spa.tab",
            "Wiktionary\tspa\thttp://example.org/\tCC BY-SA",
            WIKTIONARY,
        ),
    ):
        lines = (f"{offset(name)}-{SYNSETS[name][0]}\t{kind}\t{x}\n" for name, kind, x in rows)
        _write(corpora / path, f"# {header}\n{''.join(lines)}")


def write_elexis(folder):
    def row(number, form, lemma="_", label="non-content-word"):
        tag = "X" if lemma == "_" else "NOUN"
        return f"{number}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\tSpaceAfter=No|WSD={label}\n"

    for code, dictionary in (("es", DICTIONARY), ("en", ENGLISH_DICTIONARY)):
        blocks = (
            f"# sent_id = {number}.{code}\n"
            + "".join(row(n, *word.split("/")) for n, word in enumerate(sentence.split(), 1))
            for number, sentence in enumerate(SENTENCES[code], 1)
        )
        _write(folder / f"corpora/elexis-wsd-{code}_corpus.conllu", "\n".join(blocks))
        _write(folder / f"sense_inventories/elexis-wsd-{code}_sense-inventory.tsv", dictionary)


def write_pairs(path, word, pairs, gold=True):
    """Each pair is two sentences that have the word, and T or F."""
    data, answers = [], []
    for number, (*sentences, tag) in enumerate(pairs):
        row = {"id": f"pair.{number}", "lemma": word, "pos": "NOUN"}
        for side, text in enumerate(sentences, 1):
            start = text.index(word)
            row |= {f"sentence{side}": text, f"start{side}": str(start)}
            row |= {f"end{side}": str(start + len(word))}
        data.append(row)
        answers.append({"id": row["id"], "tag": tag})
    _write(path, json.dumps(data, indent=4, ensure_ascii=False))
    if gold:
        _write(path.with_suffix(".gold"), json.dumps(answers, indent=4))
    return path


def write_spanish(folder):
    write_omw(folder / "nltk_data/corpora")
    write_elexis(folder / "elexis-wsd")
    same, other = "the bank of the river", "a hot dog may run to a bank"
    pairs = [(same, same, "T"), (same, other, "F"), (other, other, "T")]
    write_pairs(folder / "MCL-WiC/dev/multilingual/dev.en-en.data", "bank", pairs)


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
