# Each takes part in every pass. Add your own, as in +callbacks.mine._target_=my_module.Mine.
progress:
  _target_: lmms_pl.builder.lightning.progress.ProgressBar
