"""Where a lead of Pconf over Weighted comes from: the size of the model, or its weight decay."""
