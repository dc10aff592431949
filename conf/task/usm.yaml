_target_: lmms_pl.tasks.usm.Usm
builder: ${builder}
# An X.data.xml file, or `validation`; null is the five standard test sets.
data: ${oc.select:experiment.data,null}
