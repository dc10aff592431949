# @package _global_
defaults:
  - override /method: smoothed

task:
  _target_: lmms_pl.tasks.embed.Embed
  builder: ${builder}
  output: ${output}
