labels: {real_tables: Real tables}

table_confidences:
  human: Physicians
  exact: Exact
  five_point: Five-point
  over_confident: Over-confident
  activity: Activity

table_methods:
  constant: A constant
  pconf: Pconf
  pconf_floor: Pconf, floor 0.05
  robust: Robust
  over_maximum: Robust, counts over their maximum
  pconf_share: Pconf, share
  ridge_share: Ridge on logits, share
  robust_share: Robust, share
  population: Blend
  pu: Population alone, share
  pu_pconf_mean: Its mean with Pconf, share
  population_share: Blend, share
  auto: Auto
  auto_share: Auto, share
  auto_population: Auto blend
  auto_population_share: Auto blend, share
  supervised: Supervised
  supervised_trees: Supervised LightGBM

texts:
  real_tables: >-
    In SUPPORT2 the confidence is a physician's estimate of survival. On the other tables it is a
    teacher's, which is half linear and half boosted trees and has a third of the rows to itself:
    exact, rounded to five points, or with log-odds z made 1.5 z + 1.5. An activity is a simulated
    count that grows with the teacher's confidence, and only its order is used. Training, population
    and test rows are disjoint, and a stated share is the true one. Robust is the estimator's method
    with no population, and Blend its method with one. Both were developed on other splits of these
    same tables, and Blend with no share was revised after a first run of the default splits.
  real_tables_credits: >-
    The tables are SUPPORT2 (Knaus et al., 1995, and the study's physicians; hbiostat.org/data),
    online shoppers (Sakar et al.; UCI), Caravan (the CoIL Challenge 2000), churn (IBM) and credit
    (Belanche), both as in R's modeldata, and Wisconsin breast cancer, as in scikit-learn.
