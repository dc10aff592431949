name: google-bert/bert-large-cased
