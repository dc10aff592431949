# @package _global_
# Table 20 of LMMS Reloaded: the merging of glosses.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task: wsd,usm,wic,gwcs,sid
      method.glosses: none,only,average,concat
