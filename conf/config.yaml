defaults:
  - _self_
  - model: bert-base-uncased
  - corpus: semcor
  - inventory: wordnet
  - profile: auto
  - method: lmms-sp
  - validation: semcor-heldout
  - corpus@validation.corpus: semcor
  - trainer: default
  - callbacks: default
  - logger: wandb
  - task: wsd
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

level: auto  # or sensekey, synset, synset-indirect; auto is the table's, or else the task's
table: null  # in place of building vectors: bundled, a folder, a zip, its address, hf://owner/name
language: null  # of the text, such as es; null is English, or the table's
terms: null  # for tagging: a file of your own senses, on top of the inventory's
corrections: null  # for tagging: a file of words with their right senses
input: null
output: null

# What all the options of a group share, so that they mix in a sweep.
model:
  _target_: lmms_pl.encoding.model.Model
  revision: null
  max_length: null
  trust_remote_code: false

corpus:
  lemmas: null
  with_semcor: false

validation:
  _target_: lmms_pl.building.validation.Validation
  corpus:
    lemmas: null

profile:
  _target_: lmms_pl.senses.profiles.Profile
  temperature: null
  layer: -1
  path: null

# A task that needs a model takes this.
pipeline:
  _target_: lmms_pl.building.pipeline.Pipeline
  model: ${model}
  corpus: ${corpus}
  source: ${inventory}
  profile: ${profile}
  method: ${method}
  level: ${level}
  table: ${table}
  validation: ${validation}
  runner: ${trainer}
  language: ${language}

hydra:
  callbacks:
    before_jobs:
      _target_: lmms_pl.cli.jobs.BeforeJobs
  job:
    name: lmms-pl
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}-sweep
