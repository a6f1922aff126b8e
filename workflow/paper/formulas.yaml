# The paper's formulas: the body of an `align*`, and the same as plain text.
identity:
  latex: >-
    R(g) = \pi\, \mathrm{E}_{+}\Big[\, \ell(g(x)) + \frac{1 - r(x)}{r(x)}\, \ell(-g(x)) \Big],
    \qquad \pi = p(y = +1).
  lines:
    - "R(g) = π E₊[ ℓ(g(x)) + (1 − r(x)) / r(x) · ℓ(−g(x)) ]"
    - "with the prior π = p(y = +1)"
objectives:
  latex: >-
    \text{Pconf:}\quad & \sum_i \Big[\, \ell(g(x_i)) + \frac{1 - r_i}{r_i}\, \ell(-g(x_i)) \Big], &
    \ell(z) = \log(1 + e^{-z}), \\ \text{Weighted:}\quad & \sum_i \Big[\, r_i\, \ell(g(x_i)) + (1 -
    r_i)\, \ell(-g(x_i)) \Big].
  lines:
    - "Pconf: ∑ ℓ(g(x)) + (1 − r) / r · ℓ(−g(x))"
    - "Weighted: ∑ r · ℓ(g(x)) + (1 − r) · ℓ(−g(x))"
    - "with ℓ(z) = log(1 + exp(−z))"
bound:
  latex: >-
    & R(\hat g) - R(g^*) \le 4 \pi \Big(L + \frac{L}{C_r}\Big)\, \mathrm{Rad}_n + 2 \pi \Big(C +
    \frac{C}{C_r}\Big) \sqrt{\frac{\ln(2 / \delta)}{2 n}} \quad \text{with probability } 1 - \delta,
    \\ & \text{where the loss is } L \text{-Lipschitz and at most } C,\; r \ge C_r, \text{ and }
    \mathrm{Rad}_n \text{ is the Rademacher complexity.}
  lines:
    - "R(ĝ) − R(g*) ≤ 4π (L + L / Cᵣ) Radₙ + 2π (C + C / Cᵣ) √(ln(2 / δ) / 2n)"
    - "with probability 1 − δ, where the loss has the Lipschitz constant L and the"
    - "bound C, r ≥ Cᵣ, and Radₙ is the Rademacher complexity"
