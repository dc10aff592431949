"""Miniature lexical samples. The labels are drawn at random, so the classifiers disagree."""

import random

from tests.miniature.models import WORDS

FORMS = {"bank.n": "banks", "bank.v": "banked", "run.v": "ran"}
SENSES = {"bank.n": ["a", "a", "b", "b", "c", "a b", "U"], "bank.v": ["d"], "run.v": ["7", "P 007"]}


def instances(part):
    """The word, id, words before and after the head, and labels of each."""
    draw = random.Random(part)
    for item, senses in SENSES.items():
        for number in range(21 if part == "train" else 14):
            before, after = (draw.choices(WORDS, k=draw.randint(1, 5)) for _ in range(2))
            yield item, f"{item}.{part}{number}", before, after, senses[number % len(senses)]


def write_sample(data, key, part, context):
    text, lines, last = "", [], None
    for item, name, before, after, labels in instances(part):
        if item != last:
            text += "</lexelt>\n" * bool(last) + f'<lexelt item="{item}">\n'
        sentence = f"{' '.join(before)} <head>{FORMS[item]}</head>{' '.join(after)} ."
        text += f'<instance id="{name}" docsrc="bnc_x">\n<context>\n{context.format(sentence)}\n'
        text, last = text + "</context>\n</instance>\n", item
        lines.append(f"{item} {name} {labels}\n")
    data.parent.mkdir(parents=True, exist_ok=True)
    data.write_text(text + "</lexelt>\n", encoding="latin-1")
    key.write_text("".join(lines))


def write_samples(folder):
    two = {
        "train": ("eng-lex-sample.training.xml", "eng-lex-sample.training.key"),
        "test": ("eng-lex-samp.evaluation.xml", "key"),
    }
    for part, names in two.items():
        data, key = (folder / "senseval2_ls" / part / name for name in names)
        write_sample(data, key, part, "It cost £5. [/p]\n[p] {}\nSo it did.")
        own = folder / f"senseval3_ls/EnglishLS.{part}"
        data, key = own / f"EnglishLS.{part}", own / f"EnglishLS.{part}.key"
        write_sample(data, key, part, "Was it ? It was .  {} So it did .")
        (own / "EnglishLS.dictionary.xml").write_text(
            '<sense id="a" source="wn" gloss="(a slope (of earth); "a steep bank")"/>\n'
            '<sense id="b" source="wn" synset="bank " gloss="(a firm that lends)"/>\n'
        )
