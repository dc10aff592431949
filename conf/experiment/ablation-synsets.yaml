# @package _global_
# Table 21 of LMMS Reloaded: synset vectors, indirect and direct.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task: usm,sid
      level: synset-indirect,synset
