# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.tasks.cache.CacheTask
  remove: null  # ids, models or kinds from the list, such as [glosses,gpt2]; unfinished, outdated or all
