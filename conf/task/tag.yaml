# @package _global_
defaults:
  - override /method: smoothed
  - override /logger: none

task:
  _target_: lmms_pl.apps.tasks.tag.Tag
  pipeline: ${pipeline}
  input: ${input}  # a document, a file of rows or a folder; null is standard input
  private: null  # true makes a new output yours alone; null does so if any input is
  output: ${output}  # null is standard output
  format: null  # jsonl, csv, html, conllu or console; null goes by the output's extension
  input_format: null  # such as markdown or srt; null goes by the input's extension
  unit: auto  # what a document of plain text is: auto, line, paragraph or file
  column: null  # of rows; null is `text`
  keep: null  # the other columns to carry over, such as [id,stars]; null is all
  terms: ${terms}
  corrections: ${corrections}
  min_confidence: 0  # leave out the words that have less, from 0 to 1
  encoding: utf-8
  lemmas: ${oc.select:experiment.lemmas,null}  # tag only these words
