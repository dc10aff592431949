_target_: lmms_pl.inventory.wordnet.WordNet
