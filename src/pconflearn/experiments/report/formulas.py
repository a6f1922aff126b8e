"""The paper's formulas, by name, as each template needs them."""

from pconflearn.experiments.report.blocks import Formula

FORMULAS = {
    "identity": Formula(
        r"R(g) = \pi\, \mathrm{E}_{+}\Big[\, \ell(g(x)) + \frac{1 - r(x)}{r(x)}\, \ell(-g(x))"
        r" \Big], \qquad \pi = p(y = +1), \qquad \ell(z) = \log(1 + e^{-z}).",
        (
            "R(g) = π E₊[ \u2113(g(x)) + (1 \u2212 r(x)) / r(x) · \u2113(\u2212g(x)) ]",
            "with the prior π = p(y = +1), and \u2113(z) = log(1 + exp(\u2212z))",
        ),
    ),
    "objectives": Formula(
        r"\text{Pconf:}\quad & \sum_i \Big[\, \ell(g(x_i)) + \frac{1 - r_i}{r_i}\, \ell(-g(x_i))"
        r" \Big], & \ell(z) = \log(1 + e^{-z}), \\"
        r" \text{Weighted:}\quad & \sum_i \Big[\, r_i\, \ell(g(x_i)) + (1 - r_i)\, \ell(-g(x_i))"
        r" \Big].",
        (
            "Pconf: ∑ \u2113(g(x)) + (1 \u2212 r) / r · \u2113(\u2212g(x))",
            "Weighted: ∑ r · \u2113(g(x)) + (1 \u2212 r) · \u2113(\u2212g(x))",
            "with \u2113(z) = log(1 + exp(\u2212z))",
        ),
    ),
    "bound": Formula(
        r"& R(\hat g) - R(g^*) \le 4 \pi \Big(L + \frac{L}{C_r}\Big)\, \mathrm{Rad}_n"
        r" + 2 \pi \Big(C + \frac{C}{C_r}\Big) \sqrt{\frac{\ln(2 / \delta)}{2 n}}"
        r" \quad \text{with probability } 1 - \delta, \\"
        r" & \text{where the loss is } L \text{-Lipschitz and at most } C,\;"
        r" r \ge C_r, \text{ and } \mathrm{Rad}_n \text{ is the Rademacher complexity.}",
        (
            "R(ĝ) \u2212 R(g*) ≤ 4π (L + L / Cᵣ) Radₙ + 2π (C + C / Cᵣ) √(ln(2 / δ) / 2n)",
            "with probability 1 \u2212 δ, where the loss has the Lipschitz constant L and the",
            "bound C, r ≥ Cᵣ, and Radₙ is the Rademacher complexity",
        ),
    ),
}
