"""Measures, readers, data set layouts and reports. Imports neither torch nor MMSegmentation."""
