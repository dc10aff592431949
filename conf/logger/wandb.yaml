_target_: lmms_pl.evaluate.reporting.loggers.Wandb
project: ${oc.env:WANDB_PROJECT,lmms_pl}
entity: null
offline: false
upload_table: false  # that of task=embed or task=import, as an artifact
upload_text: false  # the tables and plots that quote your own files, such as kNN's errors
