"""YAML records of methods, backbones, datasets and skeletons."""
