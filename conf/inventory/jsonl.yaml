_target_: lmms_pl.lexicon.glossary.Glossary
path: ???  # rows of sense, lemmas and definition, and perhaps parent
encoding: utf-8
