# @package _global_
defaults:
  - override /logger: none

task:
  _target_: lmms_pl.apps.tasks.housekeeping.Workspace
  project: ${oc.select:logger.project,${oc.env:WANDB_PROJECT,lmms_pl}}
  entity: ${oc.select:logger.entity,null}  # null is your default
  name: Senses by model and layer
  offline: false  # true only builds it
