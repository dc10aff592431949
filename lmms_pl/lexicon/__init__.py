"""Words and their senses: inventories, and what is known of each sense."""
