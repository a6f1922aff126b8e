labels: {theory: The theory}

texts:
  theory: >-
    The poster's bound needs bounded points, models and weights. So for the risks, each setup is cut
    to the points within {radius:g} of the origin whose confidence is at least {lowest_confidence:g},
    and the linear model's coefficients have a norm of at most {norm:g}. Uncut, the Pconf estimate
    can have infinite variance, which no test of bias survives. True risks are sums over a fine grid.
    The bound is the one that holds with probability {level:g}, and is at least {slack:,.0f} times
    that quantile of the excess risk. The Bayes error is that of the whole Gaussians, by the
    estimator of Ishida, Yamane, Charoenphakdee, Niu and Sugiyama (ICLR 2023). In the claims, a bias
    is in percent of the truth, and the bound is set against the mean excess risk over {delta:g},
    which no such quantile can exceed, again in percent.
  theory_table: >-
    Each estimate is the mean ± standard error over {estimates} samples of {train_size} positives.
    The risk is that of the best linear model. The slope is that of the mean excess risk against the
    number of positives on log axes, from {fits} fits at each size; the bound's is {slope}.
