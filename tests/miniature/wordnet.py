"""A miniature WordNet in Princeton's database format."""

from collections import defaultdict

LEXNAMES = ["adj.all", "adv.all", "noun.animal", "noun.artifact", "noun.group", "noun.object"]
LEXNAMES += ["noun.food", "verb.motion", "verb.contact"]

SHORE = 'the land beside a river; "reeds lined the banks"; "a riverside walk"'

# name: (type, lexname, lemmas, pointers, gloss). A word's senses are in the order of this table.
SYNSETS = {
    "slope": ("n", "noun.object", ["slope"], [], "ground that is not level"),
    "shore": ("n", "noun.object", ["bank", "riverside"], ["@ slope"], SHORE),
    "lender": ("n", "noun.group", ["bank", "savings_bank"], [], 'a firm that lends; "ask one"'),
    "row": ("n", "noun.artifact", ["bank"], [], "a row of switches"),
    "rodent": ("n", "noun.animal", ["rodent"], [], "a gnawing animal"),
    "pet": ("n", "noun.animal", ["pet"], [], "an animal kept at home"),
    "mouse": ("n", "noun.animal", ["mouse"], ["@ rodent"], "a small rodent with a long tail"),
    "pointer": ("n", "noun.artifact", ["mouse", "clicker"], [], "a device that moves a cursor"),
    "hamster": ("n", "noun.animal", ["hamster"], ["@ rodent", "@ pet"], "a rodent with pouches"),
    "dormouse": ("n", "noun.animal", ["dormouse"], ["@ hamster"], "a sleepy rodent"),
    "mickey": ("n", "noun.group", ["Mickey"], ["@i mouse"], "a mouse in films"),
    "hot dog": ("n", "noun.food", ["hot_dog"], [], "a sausage in a roll"),
    "stew": ("n", "noun.food", ["stew"], [], "food that is boiled slowly"),
    "sprint": ("v", "verb.motion", ["run"], [], "move fast on foot"),
    "operate": ("v", "verb.contact", ["run", "operate"], [], "make a machine work"),
    "tilt": ("v", "verb.motion", ["bank"], ["+ slope"], 'tip in flight; "the jet banked"'),
    "shiny": ("a", "adj.all", ["bright"], ["& clever"], "giving much light"),
    "clever": ("s", "adj.all", ["bright", "clever(p)"], ["& shiny"], "quick to learn"),
    "quickly": ("r", "adv.all", ["quickly"], [], "with speed"),
}
FILES = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
HEADER = "  1 WordNet 3.0 Copyright nobody: this one is made up.\n"
LINE = 200  # every line has this length, which makes the offsets easy


def key(synset, lemma=None):
    kind, lexname, lemmas, _, _ = SYNSETS[synset]
    head = "bright:00" if kind == "s" else ":"
    lemma = (lemma or lemmas[0]).lower()
    return f"{lemma}%{'nvars'.index(kind) + 1}:{LEXNAMES.index(lexname):02}:00:{head}"


def offset(synset):
    peers = [name for name in SYNSETS if FILES[SYNSETS[name][0]] == FILES[SYNSETS[synset][0]]]
    return f"{len(HEADER) + LINE * peers.index(synset):08}"


def write_wordnet(folder):
    data = defaultdict(lambda: HEADER)
    index = defaultdict(list)
    for name, (kind, lexname, lemmas, pointers, gloss) in SYNSETS.items():
        pos = kind.replace("s", "a")
        fields = [offset(name), f"{LEXNAMES.index(lexname):02}", kind, f"{len(lemmas):02x}"]
        fields += [f"{lemma} 0" for lemma in lemmas] + [f"{len(pointers):03}"]
        for symbol, to in map(str.split, pointers):
            between = "0101" if symbol == "+" else "0000"  # first lemmas, or whole synsets
            fields.append(f"{symbol} {offset(to)} {SYNSETS[to][0].replace('s', 'a')} {between}")
        data[FILES[kind]] += f"{' '.join(fields)} | {gloss}".ljust(LINE - 1) + "\n"
        for lemma in lemmas:
            index[lemma.lower().removesuffix("(p)"), pos].append(offset(name))

    files = {"cntlist.rev": "", "index.sense": ""}
    files["lexnames"] = "".join(f"{i:02}\t{name}\t1\n" for i, name in enumerate(LEXNAMES))
    for part, text in data.items():
        files |= {f"data.{part}": text, f"{part}.exc": ""}
        files[f"index.{part}"] = "".join(
            f"{lemma} {pos} {len(offsets)} 0 {len(offsets)} 0 {' '.join(offsets)}\n"
            for (lemma, pos), offsets in sorted(index.items())
            if FILES[pos] == part
        )
    files |= {"verb.exc": "ran run\n", "noun.exc": "mice mouse\n"}
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
