# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.apps.tasks.housekeeping.Report
  input: ${input}  # a folder with runs at any depth; null is outputs
  output: ${output}  # null is report.html in that folder
