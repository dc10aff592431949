# @package _global_
defaults:
  - override /method: smoothed
  - override /logger: none

task:
  _target_: lmms_pl.tasks.tag.Tag
  pipeline: ${pipeline}
  input: ${input}  # a text, CSV or JSON Lines file, or a folder; null is standard input
  private: null  # true makes a new output yours alone; null does so if any input is
  output: ${output}  # null is standard output
  format: null  # jsonl, csv, html or console; null goes by the output's extension
  column: null  # of CSV and JSON Lines; null is `text`
  encoding: utf-8
  lemmas: ${oc.select:experiment.lemmas,null}  # tag only these words
