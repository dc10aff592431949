# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.evaluate.score.Score
  gold: ???
  predictions: ???
  encoding: utf-8
