"""The measures of each task, as torchmetrics."""
