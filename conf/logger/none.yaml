_target_: lmms_pl.evaluate.reporting.loggers.Logger
