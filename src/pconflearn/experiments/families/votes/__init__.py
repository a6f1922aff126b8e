"""Pairs of classes, with confidences from people's votes."""
