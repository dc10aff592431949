name: google-bert/bert-large-cased-whole-word-masking
