# @package _global_
task:
  _target_: lmms_pl.tasks.embed.Embed
  builder: ${builder}
  output: ${output}
