"""The rank correlation of a probe run's layer scores with those that the LMMS authors published.

python -m benchmarks.layer_agreement RUN_FOLDER PUBLISHED_FOLDER bert-base-uncased
"""

import argparse
import json
from pathlib import Path

from scipy.stats import spearmanr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of a task=probe validation=masc run")
    parser.add_argument("published", type=Path, help="has nlm_single_layer_val_{wsd,usm}_f1.txt")
    parser.add_argument("model", help="as those files name it")
    options = parser.parse_args()

    metrics = json.loads((options.run / "metrics.json").read_text())
    for kind in ("wsd", "usm"):
        text = (options.published / f"nlm_single_layer_val_{kind}_f1.txt").read_text()
        scores = {name: row for name, *row in map(str.split, text.strip().splitlines())}
        theirs = [float(f1) for f1 in scores[options.model]]
        ours = [metrics[f"probe/{kind}/layer_{layer}/f1"] for layer in range(len(theirs))]
        print(f"{kind}: Spearman {spearmanr(ours, theirs).statistic:.3f} over {len(ours)} layers")


if __name__ == "__main__":
    main()
