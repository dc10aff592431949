# @package _global_
defaults:
  - tag

task:
  _target_: lmms_pl.apps.tasks.tag.Search
  sense: ???  # such as animal.n.01, bank%1:17:01:: or noun.food, or a list
  below: true  # take every sense below it too
