# @package _global_
# Tables 3 to 7 of LMMS Reloaded. For the other columns of 5 and 7, add profile=sum-last4,best-layer.
defaults:
  - override /validation: masc

method:
  glosses: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: "bert-base,bert-base-uncased,bert-large,bert-large-uncased,bert-large-wwm,\
        bert-large-uncased-wwm,xlnet-base,xlnet-large,roberta-base,roberta-large,\
        albert-base,albert-large,albert-xl,albert-xxl"
      task: probe,wsd,usm
