# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.apps.tasks.housekeeping.Fetch
  sources: null  # a list of names, such as [wordnet,semcor]; null is all
  model: ${model}
