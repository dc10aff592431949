"""A user's own corpus and glossary."""

import csv
import json

CORPUS = """text,target,sense
The cat chased two mice.,mice,007
A mouse ate the cheese.,mouse,007
Click the left button of the mouse.,mouse,NA
We fished from the bank.,bank,river side
Reeds grow on the muddy banks.,bank,river side
The bank refused her a loan.,bank,money
He robbed a Bank in town.,bank,money
"""

GLOSSARY = """sense,lemmas,definition,parent
007,mouse,a small rodent,
NA,mouse,it moves a cursor,device
device,device,a machine,
river side,bank,the land beside a river,
money,bank,a firm that lends,
pr,pull request; PR,a change to review,
it,IT,those who mend computers,
"""


def as_jsonl(text):
    return "".join(json.dumps(row) + "\n" for row in csv.DictReader(text.splitlines()))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path
