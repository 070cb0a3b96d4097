"""The only place that loads or calls a model."""
