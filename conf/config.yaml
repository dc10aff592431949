defaults:
  - _self_
  - model: null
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
table: null  # bundled, a folder, a zip, its address or hf://owner/name; or build
language: null  # of the text, such as es; null is English, or the table's
terms: null  # for tagging: a file of your own senses, on top of the inventory's
corrections: null  # for tagging: a file of words with their right senses
input: null
output: null

# What all the options of a group share, so that they mix in a sweep.
model:
  name: null  # null is the table's, or else bert-base-uncased, or for a language xlm-roberta-base
  revision: null
  max_length: null
  trust_remote_code: false

corpus:
  lemmas: null
  with_semcor: false

validation:
  _target_: lmms_pl.builder.validation.Validation
  corpus:
    lemmas: null

profile:
  _target_: lmms_pl.builder.profiles.Profile
  temperature: null
  layer: -1
  path: null

# A task that needs a model takes this.
pipeline:
  _target_: lmms_pl.apps.cli.options.table_spec
  _recursive_: false
  model: ${model}
  corpus: ${corpus}
  inventory: ${inventory}
  profile: ${profile}
  method: ${method}
  level: ${level}
  table: ${table}
  validation: ${validation}
  trainer: ${trainer}
  language: ${language}

hydra:
  callbacks:
    before_jobs:
      _target_: lmms_pl.apps.cli.jobs.BeforeJobs
  job:
    name: lmms-pl
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}-sweep
