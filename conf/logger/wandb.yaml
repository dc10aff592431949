_target_: lmms_pl.reporting.loggers.Wandb
project: ${oc.env:WANDB_PROJECT,lmms_pl}
entity: null
offline: false
upload_table: false  # that of task=embed or task=import, as an artifact
