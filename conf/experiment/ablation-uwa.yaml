# @package _global_
# Table 19 of LMMS Reloaded: SemCor alone, and with UWA.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task: wsd,usm,wic,gwcs,sid
      corpus: semcor,semcor-uwa10
