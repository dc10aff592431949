name: microsoft/deberta-v3-large
