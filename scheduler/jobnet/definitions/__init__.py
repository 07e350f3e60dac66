"""What users write: models, the file reader and importers."""
