defaults:
  - override /logger: none

_target_: lmms_pl.tasks.fetch.Fetch
sources: null  # some of wordnet, semcor, wsd-framework and masc; null is all
