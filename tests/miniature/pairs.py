"""Miniature benchmarks of pairs and clusters, each in its makers' format."""

import json
import shutil

WIC = [
    (
        "bank",
        "N",
        "4-1",
        "we fished from the bank of the river",
        "the bank refused her a loan",
        "F",
    ),
    ("bank", "N", "1-3", "the bank refused her a loan", "he robbed a bank in town quickly", "T"),
    ("run", "V", "2-1", "the children ran home", "engineers run the pumps all night", "F"),
    ("mouse", "N", "4-2", "the cat chased a mouse up the slope", 'a " mouse " is small', "T"),
    ("run", "V", "2-2", "the children ran home", "the children ran home today", "F"),
]

# Two lemmas, then twice a context, its two forms and a rating. Some contexts have word 2 first.
COSIMLEX = [
    (
        ("bank", "slope"),
        ("the <strong>banks</strong> are a <strong>slope</strong>.", "banks", "slope", 8.1),
        ("a <strong>slope</strong> hid the <strong>bank</strong> in town", "bank", "slope", 2.0),
    ),
    (
        ("mouse", "frob"),
        ('"<strong>mice</strong>" and <strong>frobs</strong> run', "mice", "frobs", 3.0),
        ("<strong>frob</strong> the <strong>mouse</strong>", "mouse", "frob", 4.5),
    ),
    (
        ("run", "hot dog"),
        ("<strong>run</strong> for a <strong>hot dog</strong>", "run", "hot dog", 1.0),
        ("<strong>hot dogs</strong> never <strong>ran</strong>", "ran", "hot dogs", 0.5),
    ),
]

SCWS = [
    ("bank", "n", "slope", "n", "the <b> bank </b> of the river", "up the <b> slope </b>", 7.5),
    ("bank", "n", "mouse", "n", 'a " <b> bank </b> of a mouse', "a <b> mouse </b> ran", 1.0),
    ("pet", "n", "rodent", "n", "my <b> pet </b> bit", "the <b> rodent </b> bit", 5.5),
    ("run", "v", "bank", "n", "we <b> run </b> home", "a <b> bank </b> in town", 0.5),
    ("mouse", "n", "run", "v", "click the <b> mouse </b>", "<b> run </b> the pumps", 2.0),
    ("bright", "a", "bright", "a", "a <b> bright </b> lamp", "a <b> bright </b> pupil", 3.0),
]

SEMEVAL = [
    ("bank", "riverside", 4.0),
    ("mouse", "rodent", 3.0),
    ("hot dog", "stew", 2.5),
    ("Mickey", "slope", 0.0),
    ("pet", "bank", 1.0),
    ("dormouse", "clicker", 1.5),
    ("bank", "spacecraft", 0.5),
    ("run", "pet", 0.2),
]

COARSE = {
    "bank": {
        "bank_(geography)": ["the bank of the river", "a muddy bank", "we fished from a bank"],
        "bank_(firm)": ["the bank refused a loan", "he robbed a bank", "a bank in town"],
    },
    "mouse": {
        "animal": ["the cat chased a mouse", "a mouse bit my pet"],
        "device": ["click the mouse", "the button of the mouse"],
        "cartoon": ["a mouse in films"],
    },
}


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def write_pairs(folder):
    for split in ("dev", "test"):
        write_rows(folder / f"WiC_dataset/{split}/{split}.data.txt", [row[:5] for row in WIC])
    write_rows(folder / "WiC_dataset/dev/dev.gold.txt", [row[5:] for row in WIC])

    header = ["word1", "word2", "context1", "context2", "sim1", "sim2"]
    header += ["word1_context1", "word2_context1", "word1_context2", "word2_context2"]
    rows = [(*words, a[0], b[0], a[3], b[3], *a[1:3], *b[1:3]) for words, a, b in COSIMLEX]
    write_rows(folder / "cosimlex/cosimlex_en.csv", [header, *rows])

    write_rows(folder / "SCWS/ratings.txt", [(i, *row, 0.0, 9.0) for i, row in enumerate(SCWS)])
    write_rows(folder / "semeval2017_task2/en.test.data.txt", [row[:2] for row in SEMEVAL])
    write_rows(folder / "semeval2017_task2/en.test.gold.txt", [row[2:] for row in SEMEVAL])

    for word, senses in COARSE.items():
        own = folder / f"CoarseWSD-20_nshot/set1/{word}_10"
        texts = [(label, text) for label, name in enumerate(senses) for text in senses[name]]
        write_rows(own / "train.data.txt", [(t.split().index(word), t) for _, t in texts])
        write_rows(own / "train.gold.txt", [[label] for label, _ in texts])
        classes = {label: f"{word}_{name}" for label, name in enumerate(senses)}
        (own / "classes_map.txt").write_text(json.dumps(classes))
        full = shutil.copytree(own, folder / "CoarseWSD-20" / word)
        write_rows(full / "test.data.txt", [(t.split().index(word), t) for _, t in texts[1:4]])
        write_rows(full / "test.gold.txt", [[label] for label, _ in texts[1:4]])
