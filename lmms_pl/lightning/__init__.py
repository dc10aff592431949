"""Passes over a corpus under PyTorch Lightning: the DataModule, the module and the callbacks."""
