_target_: lmms_pl.evaluate.wsd.Wsd
pipeline: ${pipeline}
# An X.data.xml, CSV, JSON Lines or ELEXIS file, or `validation`; null is the five standard sets.
data: ${oc.select:experiment.data,null}
encoding: utf-8
