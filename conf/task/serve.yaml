# @package _global_
defaults:
  - override /method: smoothed
  - override /logger: none

task:
  _target_: lmms_pl.apps.tasks.serve.Serve
  pipeline: ${pipeline}
  host: 127.0.0.1  # any address but the loopback needs a token, in LMMS_TOKEN
  port: 8000  # 0 takes any that is free
  lessons: null  # the folder that keeps what it is taught; null is one in your data folder
  terms: ${terms}
  corrections: ${corrections}
  min_confidence: 0  # leave out the words that have less, from 0 to 1
  lemmas: ${oc.select:experiment.lemmas,null}  # tag only these words
  max_characters: 100000  # of all the texts of one request
  max_requests: 64  # that may wait at once
