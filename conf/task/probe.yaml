_target_: lmms_pl.tasks.probe.ProbeTask
pipeline: ${pipeline}
