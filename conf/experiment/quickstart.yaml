# @package _global_
# The whole pipeline in minutes: learn a few ambiguous words, and score their held-out documents.
defaults:
  - override /model: distilbert

corpus:
  lemmas: [bank, bar, board, case, cell, charge, church, court, field, figure, fire, head,
           interest, light, line, order, plant, play, right, spring, stock, table]

validation:
  corpus:
    lemmas: ${corpus.lemmas}

# Not under `task`, so that a task without these options can take the place of wsd.
experiment:
  data: validation
  lemmas: ${corpus.lemmas}
