_target_: lmms_pl.corpora.usage.UsageCorpus  # model-written, and in the package
