"""What packing a table costs on the development data, for some sizes.

python -m benchmarks.compact 6,16 4,24

Each argument is the dimensions for each byte, in the fine tier and in the coarse one. The table
learns nothing from held-out SemCor.
"""

import argparse
from statistics import fmean

from benchmarks.smoothing import Development, development_sets
from lmms_pl.building.pipeline import Pipeline, Request
from lmms_pl.encoding.model import Model
from lmms_pl.senses.compacting import compacted
from lmms_pl.senses.matching import Matcher
from lmms_pl.senses.smoothed import Smoothed
from lmms_pl.senses.table import SenseTable, as_table
from lmms_pl.tables.addresses import BUNDLED_MODEL


def precision_at_5(table: SenseTable, development: Development) -> float:
    """In percent, matching against every sense."""
    matcher, ranks = Matcher(table), list[int | None]()
    for targets, states in development.vectors:
        gold = development.gold[len(ranks) : len(ranks) + len(targets)]
        ranks += (match.rank for match in matcher.match(states, [list(own) for own in gold]))
    return fmean(100 * (rank <= 5) for rank in ranks if rank)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spans", nargs="+", help="FINE,COARSE")
    options = parser.parse_args()

    pipeline = Pipeline(Model(BUNDLED_MODEL), method=Smoothed())
    sets = development_sets(pipeline, ["held-out SemCor", "SemEval-2007"])
    full = as_table(pipeline.fit(Request(for_validation=True)))
    print("spans", "MB of codes", *sets, "P@5 on SemEval-2007", sep="\t")
    for spans in ["full", *options.spans]:
        table, size = full, ""
        if spans != "full":
            fine, coarse = map(int, spans.split(","))
            table = compacted(full, pipeline.model.dimension, (fine, coarse))
            size = f"{sum(tier.codes.numel() for tier in table.vectors.tiers) / 1e6:.1f}"
        cells = ("{:.2f} ({:.1f})".format(*own.accuracies(table)) for own in sets.values())
        matched = precision_at_5(table, sets["SemEval-2007"])
        print(spans, size, *cells, f"{matched:.1f}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
