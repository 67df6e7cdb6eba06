"""The judge that is a model, through the Messages API."""
