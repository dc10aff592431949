_target_: lmms_pl.reporting.loggers.Logger
