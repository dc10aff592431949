name: google-bert/bert-base-cased
