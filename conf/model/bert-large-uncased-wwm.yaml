name: google-bert/bert-large-uncased-whole-word-masking
