"""Layers in; areas, lengths, volumes, soils and drainage areas out."""
