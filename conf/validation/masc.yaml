# The paper's: the sentences of MASC that have no sense but those of validation.corpus.
data:
  _target_: lmms_pl.corpora.all_words.Masc
