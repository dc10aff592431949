"""Miniature corpora. In a sentence, `text/synset/lemma` is an annotated token."""

import random

from tests.miniature.wordnet import SYNSETS, key

TRAINING = [
    "we fished from the bank/shore/bank of the river",
    "reeds grow on the muddy banks/shore/bank",
    "the bank/lender/bank refused her a loan",
    "he robbed a bank/lender/bank in town quickly/quickly/quickly",
    "the cat chased a mouse/mouse/mouse up the slope/slope/slope",
    "click the left button of the mouse/pointer/mouse",
    "the children ran/sprint/run home",
    "engineers run/operate/run the pumps all night",
    "a bright/shiny/bright lamp lit the room",
    "she is a bright/clever/bright pupil",
    "they ate hot_dogs/hot_dog/hot_dog at the game",
    "the rodent/rodent/rodent bit my pet/pet/pet",
]
# Only in the tenth document, which is held out.
HELD_OUT_ONLY = "the stew/stew/stew was cold"
FILLERS = ["", "today", "then", "again", "they said", "of course", "as we all know by now"]

TEST_SETS = {
    "senseval2": [TRAINING[0], TRAINING[2], TRAINING[7]],
    "senseval3": [TRAINING[5], TRAINING[9], "a bank/row/bank of lights"],
    "semeval2007": [TRAINING[6], "jets bank/tilt/bank hard"],
    "semeval2013": [TRAINING[10], "my hamster/hamster/hamster sleeps"],
    "semeval2015": [TRAINING[3], TRAINING[4]],
}
TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}


def tokens(sentence):
    """Each token's text, and its lemma, tag and key if it has them."""
    for token in sentence.split():
        text, *label = token.split("/")
        if label:
            synset, lemma = label[0].replace("_", " "), label[1]
            yield text, lemma, TAGS[SYNSETS[synset][0]], key(synset, lemma)
        else:
            yield text, None, None, None


def documents():
    draw = random.Random(0)
    for number in range(1, 21):
        sentences = [f"{s} {draw.choice(FILLERS)}" for s in draw.sample(TRAINING, 7)]
        yield [*sentences, "nothing here is annotated", *[HELD_OUT_ONLY] * (number == 10)]


def write_semcor(folder):
    def element(text, lemma, tag, sense):
        if not sense:
            return f'<wf cmd="ignore">{text}</wf>'
        return f'<wf cmd="done" lemma="{lemma}" lexsn="{sense.split("%")[1]}">{text}</wf>'

    (folder / "brown1/tagfiles").mkdir(parents=True)
    for number, sentences in enumerate(documents(), 1):
        rows = ["\n".join(element(*token) for token in tokens(s)) for s in sentences]
        body = "".join(f"<p><s>\n{row}\n<punc>.</punc>\n</s></p>\n" for row in rows)
        path = folder / f"brown1/tagfiles/br-a{number:02}.xml"
        path.write_text(f"<contextfile><context>\n{body}</context></contextfile>\n")


def write_raganato(folder, name, texts):
    """`texts` has each text's sentences under its id. Returns the data file."""
    lines, gold = ['<?xml version="1.0" encoding="UTF-8" ?>', '<corpus lang="en">'], []
    for text_id, sentences in texts.items():
        lines.append(f'<text id="{text_id}">')
        for s, sentence in enumerate(sentences):
            lines.append(f'<sentence id="{text_id}.s{s:03}">')
            for t, (text, lemma, tag, sense) in enumerate(tokens(sentence)):
                text, instance = text.replace("_", " "), f"{text_id}.s{s:03}.t{t:03}"
                if sense:
                    attributes = f'id="{instance}" lemma="{lemma}" pos="{tag}"'
                    lines.append(f"<instance {attributes}>{text}</instance>")
                    gold.append(f"{instance} {sense}\n")
                else:
                    lines.append(f'<wf lemma="{text}" pos="X">{text}</wf>')
            lines.append("</sentence>")
        lines.append("</text>")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.gold.key.txt").write_text("".join(gold))
    (folder / f"{name}.data.xml").write_text("\n".join([*lines, "</corpus>\n"]), encoding="utf-8")
    return folder / f"{name}.data.xml"


def write_framework(folder):
    folder /= "Evaluation_Datasets"
    for name, sentences in TEST_SETS.items():
        write_raganato(folder / name, name, {"d000": sentences})
    write_raganato(folder / "ALL", "ALL", {f"{name}.d000": s for name, s in TEST_SETS.items()})


def write_masc(folder):
    words, senses = [], set()
    for sentence in [*TRAINING, "the bank/lender/bank has a bank/row/bank of screens"]:
        for position, (text, lemma, tag, sense) in enumerate(tokens(sentence)):
            label = f'lemma="{lemma}" pos="{tag}" sense="/noad/{sense}"' if sense else ""
            level = "SPACE_BREAK" if position else "SENTENCE_BREAK"
            words.append(f'<word text="{text}" {label} break_level="{level}"/>\n')
            senses.add(sense)
    (folder / "masc/written").mkdir(parents=True)
    (folder / "masc/written/a.xml").write_text(f"<SimpleWsdDoc>\n{''.join(words)}</SimpleWsdDoc>")
    lines = (f"/noad/{sense}\t{sense}\n" for sense in sorted(senses - {None}))
    (folder / "manual_map.txt").write_text("".join(lines))
