# @package _global_
defaults:
  - override /method: smoothed

task:
  _target_: lmms_pl.apps.tasks.embed.Embed
  pipeline: ${pipeline}
  private: null  # true makes a new output yours alone; null does so if any input is
  output: ${output}
  compact: false  # true packs the vectors, into about a fifteenth of the space
