_target_: lmms_pl.lexicon.wordnet.WordNet
