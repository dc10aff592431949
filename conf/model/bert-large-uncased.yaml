name: google-bert/bert-large-uncased
