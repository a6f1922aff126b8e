"""Pairs of classes, with confidences from an auxiliary classifier."""
