_target_: lmms_pl.evaluate.sid.Sid
pipeline: ${pipeline}
data: null  # a file in SID's format; null is a stand-in made from SemEval-2017 Task 2
dimensions: 300  # left by truncated SVD; null keeps them all
encoding: utf-8
