# @package _global_
# Table 24 of LMMS Reloaded, and SCWS. The paper learns from UWA too: add corpus=semcor-uwa10.
defaults:
  - override /validation: masc

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: bert-large,xlnet-large,roberta-large,albert-xxl
      task: wsd,usm,wic,gwcs,scws,sid
