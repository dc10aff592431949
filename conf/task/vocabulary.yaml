# @package _global_
defaults:
  - tag

task:
  _target_: lmms_pl.apps.tasks.tag.Vocabulary
  format: null  # csv, anki, jsonl or console; null goes by the output's extension, and .txt is anki
