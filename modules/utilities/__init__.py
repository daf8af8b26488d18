"""Small modules that tidy annotations or steer a pipeline."""
