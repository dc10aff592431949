# @package _global_
task:
  _target_: lmms_pl.evaluate.wic.wic_of_either_format
  pipeline: ${pipeline}
  split: dev  # or train, test
  data: null  # in place of the split: WiC's X.data.txt or MCL-WiC's X.data, with or without its gold
  encoding: utf-8

# Most of WiC's sentences are WordNet's examples, so a method must not learn from those.
_examples_allowed: false
