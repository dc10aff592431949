_target_: lmms_pl.evaluate.similarity.Scws
pipeline: ${pipeline}
data: null  # a file in the format of SCWS, to take its place
senses: match  # against all senses; or disambiguate, among the word's own
encoding: utf-8
