_target_: lmms_pl.evaluate.clusters.Clusters
pipeline: ${pipeline}
word: spring  # the word of CoarseWSD-20 to plot
# The word between asterisks is compared with its senses, layer by layer.
sentence: The *square* was absolutely crowded.
lemma: null  # of that word, if it is inflected
pos: noun
