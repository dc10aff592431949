"""Using a stored table: finding it by its address, and pairing it with its model."""
