"""Two Gaussians, with exact confidences or noisy ones."""
