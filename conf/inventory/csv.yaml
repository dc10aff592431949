_target_: lmms_pl.inventory.glossary.Glossary
path: ???  # rows of sense, lemmas and definition, and perhaps parent
encoding: utf-8
