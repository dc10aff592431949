# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.tasks.export.Export
  table: ${table}
  output: ${output}
  level: ${level}
  format: null  # word2vec-text, word2vec-binary or projector; null goes by the output's extension
