name: google-bert/bert-base-uncased
