_target_: lmms_pl.evaluate.probe.ProbeTask
pipeline: ${pipeline}
