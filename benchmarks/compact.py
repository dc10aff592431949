"""What packing a table costs on the development data, for some sizes.

python -m benchmarks.compact 6,16 4,24

Each argument is the dimensions for each byte, in the fine tier and in the coarse one. The table
learns nothing from held-out SemCor.
"""

import argparse
from statistics import fmean

from benchmarks.annotated import with_table
from benchmarks.smoothing import Development, development_sets, development_spec
from lmms_pl import build
from lmms_pl.builder.compaction import compacted
from lmms_pl.encoders.names import DEFAULT_MODEL
from lmms_pl.tables.matching import Matcher
from lmms_pl.tables.table import SenseTable


def precision_at_5(table: SenseTable, development: Development) -> float:
    """Return the percentage of words whose gold sense is among the five nearest of all senses."""
    matcher, ranks = Matcher(table), list[int | None]()
    for targets, states in development.vectors:
        gold = development.gold[len(ranks) : len(ranks) + len(targets)]
        ranks += (match.rank for match in matcher.match(states.numpy(), list(map(list, gold))))
    return fmean(100 * (rank <= 5) for rank in ranks if rank)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spans", nargs="+", help="FINE,COARSE")
    options = parser.parse_args()

    model = build(development_spec(DEFAULT_MODEL))
    sets = development_sets(model, ["held-out SemCor", "SemEval-2007"])
    full = model.prepare()
    print("spans", "MB of codes", *sets, "P@5 on SemEval-2007", sep="\t")
    for spans in ["full", *options.spans]:
        table, size = full, ""
        if spans != "full":
            fine, coarse = map(int, spans.split(","))
            table = compacted(full, (fine, coarse))
            size = f"{sum(tier.codes.size for tier in table.rows.values.tiers) / 1e6:.1f}"
        scores = (data.accuracies(with_table(model, table)) for data in sets.values())
        cells = (f"{accuracy:.2f} ({on_rare:.1f})" for accuracy, on_rare, _ in scores)
        matched = precision_at_5(table, sets["SemEval-2007"])
        print(spans, size, *cells, f"{matched:.1f}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
