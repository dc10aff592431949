# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.tasks.import_.Import
  builder: ${builder}
  input: ${input}
  output: ${output}
  encoding: utf-8
