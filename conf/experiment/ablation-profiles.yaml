# @package _global_
# Table 18 of LMMS Reloaded: the pooling of layers.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task: wsd,usm,wic,gwcs,sid
      profile: sum-last4,sp-wsd,sp-usm
