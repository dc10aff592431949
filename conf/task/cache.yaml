# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.apps.tasks.housekeeping.CacheTask
  remove: null  # ids, models or kinds from the list, such as [glosses,gpt2]; unfinished, outdated or all
