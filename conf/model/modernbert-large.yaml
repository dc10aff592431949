name: answerdotai/ModernBERT-large
