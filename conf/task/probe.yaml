_target_: lmms_pl.tasks.probe.Probe
builder: ${builder}
