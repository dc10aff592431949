# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.apps.tasks.export.Export
  table: ${table}
  private: null  # true makes a new output yours alone; null does so if any input is
  output: ${output}
  level: ${level}
  format: null  # word2vec-text, word2vec-binary or projector; null goes by the output's extension
