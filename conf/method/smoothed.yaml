# Centroids, drawn toward what WordNet predicts of them. Each option turns a step off.
_target_: lmms_pl.builder.methods.smoothed.Smoothed
examples: ${oc.select:_examples_allowed,true}  # task=wic does not allow them
whiten: true
glosses: average  # or shared, which encodes one for each synset; or none
relatives: true
ridge: true
blend: true
prior: 1  # how strongly to favour frequent senses; 0 for not at all
calibrate: true
