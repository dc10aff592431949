_target_: lmms_pl.evaluate.usm.Usm
pipeline: ${pipeline}
# An X.data.xml, CSV or JSON Lines file, or `validation`; null is the five standard test sets.
data: ${oc.select:experiment.data,null}
encoding: utf-8
