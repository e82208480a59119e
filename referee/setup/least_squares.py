"""Levenberg-Marquardt for a few values with limits. SciPy's would add a quarter to the size of the install."""

from collections.abc import Callable

import numpy as np

from referee.model.curves import Array

MOST_STEPS = 60
NUDGE = 1e-6  # for the slopes, in each value's usual size
SETTLED = 1e-8  # a step that lowers the cost by a smaller share is the last
DAMPINGS = 10.0 ** np.arange(-2, 12)  # from a Gauss-Newton step down to a tiny one along the gradient


def soft_l1(residuals: Array) -> Array:
    """Residuals whose squares grow only in proportion beyond 1, so that outliers count for little."""
    softened: Array = residuals * np.sqrt(2 / (1 + np.sqrt(1 + residuals**2)))
    return softened


def least_squares(residuals: Callable[[Array], Array], start: Array, limits: Array, usual_sizes: Array) -> Array:
    """The values near `start` whose residuals have the least sum of squares. `limits` holds the lowest and highest."""
    values, now = start, residuals(start)
    for _ in range(MOST_STEPS):
        slopes = np.column_stack([residuals(values + nudge) - now for nudge in NUDGE * np.diag(usual_sizes)]) / NUDGE
        slopes *= np.where(slopes.T @ now < 0, values < limits[1], values > limits[0])  # one at its limit stays there
        cost = now @ now
        for damping in DAMPINGS:
            step = np.linalg.solve(slopes.T @ slopes + damping * np.eye(len(values)), -slopes.T @ now)
            after = residuals(tried := np.clip(values + step * usual_sizes, *limits))
            if after @ after < cost:
                values, now = tried, after
                break
        if cost - now @ now <= SETTLED * cost:
            break
    return values
