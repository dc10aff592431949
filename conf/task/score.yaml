defaults:
  - override /logger: none

_target_: lmms_pl.tasks.score.Score
gold: ???
predictions: ???
