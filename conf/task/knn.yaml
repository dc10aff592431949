# @package _global_
defaults:
  - override /corpus: senseval2-ls

task:
  _target_: lmms_pl.evaluate.knn.Knn
  pipeline: ${pipeline}
  data: null  # a test file; null is the corpus's own test set, or else ALL
  k: [1, 3, 5, 7, 10, 11]
  cap_k: false  # at the count of the word's rarest sense
  same_pos: false  # take neighbours only from the word's part of speech
  target: lemma  # or surface: how the ambiguous word is written
  context: surface  # or lemma: how the other words are
  concat_last4: false  # in place of a profile; profile=auto is the last layer
  word: null  # to plot; null is bank, or else the corpus's most frequent word
  encoding: utf-8
