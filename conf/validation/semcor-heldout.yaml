# Every tenth document of validation.corpus.
data: null
