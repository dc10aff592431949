"""`make bench`: speed as ratios, each measured in one run. `docs/performance.md` has the method."""
