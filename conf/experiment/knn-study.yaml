# @package _global_
# Tables 2 and 3 of the kNN study. Its ninth model, transformer-xl, needs an older transformers.
defaults:
  - override /task: knn

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: bert-base-uncased,distilbert,albert-base,xlnet-base,electra,gpt,gpt2,ctrl
      corpus: senseval2-ls,senseval3-ls
