# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.tasks.score.Score
  gold: ???
  predictions: ???
  encoding: utf-8
