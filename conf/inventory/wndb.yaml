_target_: lmms_pl.lexicon.wordnet.Wndb
path: ???  # a folder or zip file with data.noun, such as WordNet 3.1 or Open English WordNet
