# @package _global_
task:
  _target_: lmms_pl.tasks.wic.Wic
  pipeline: ${pipeline}
  split: dev  # or train, test
  data: null  # an X.data.txt file in place of the split, with or without X.gold.txt beside it
  encoding: utf-8

# Most of WiC's sentences are WordNet's examples, so a method must not learn from those.
_examples_allowed: false
