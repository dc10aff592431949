name: google-bert/bert-base-multilingual-cased
