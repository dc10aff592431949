"""From words in their sentences to vectors."""
