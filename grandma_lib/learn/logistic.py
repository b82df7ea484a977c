"""Logistic regression on sparse counts, fitted by Newton's method with conjugate gradients.

It minimises the same loss as scikit-learn's `LogisticRegression()`, to the same tolerance. Common
words make that problem ill-conditioned and scikit-learn's solvers take no preconditioner, so they
need several times as long. `ask` fits about sixty of these models.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import log_softmax

_TOLERANCE = 1e-4  # for the largest entry of the gradient, divided by the number of rows
_MOST_STEPS = 200  # about ten are usual
_STEP_TOLERANCE = 0.25  # a rough Newton step is much cheaper, and almost as good
_DIAGONAL_SHARE = 0.03  # of the Hessian's diagonal in the preconditioner; all of it is slower


def fit_logistic(features: csr_array, labels: np.ndarray) -> np.ndarray:
    """The weights, [features, classes]. Feature 0 must always be 1: its weight is the intercept."""
    rows = np.arange(len(labels))
    classes = labels.max() + 1
    # For two classes scikit-learn fits one vector w. Ours are -w/2 and w/2, half as large squared.
    penalty = np.full((features.shape[1], 1), 2.0 if classes == 2 else 1.0)
    penalty[0] = 0

    def evaluate(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(features @ weights, axis=1)
        loss = -log_probabilities[rows, labels].sum() + np.vdot(penalty * weights, weights) / 2
        return loss, np.exp(log_probabilities)

    weights = np.zeros((features.shape[1], classes))
    weights[0] = np.log1p(np.bincount(labels))
    loss, probabilities = evaluate(weights)
    for _ in range(_MOST_STEPS):
        errors = probabilities.copy()
        errors[rows, labels] -= 1
        gradient = features.T @ errors + penalty * weights
        if np.abs(gradient).max() <= _TOLERANCE * len(labels):
            return weights
        step = _newton_step(features, probabilities, penalty, gradient)
        new_loss, probabilities = evaluate(weights + step)
        while new_loss > loss + 1e-4 * np.vdot(gradient, step):  # Armijo's rule
            step /= 2
            new_loss, probabilities = evaluate(weights + step)
        weights += step
        loss = new_loss
    raise ArithmeticError(f"Logistic regression did not converge in {_MOST_STEPS} steps.")


def _newton_step(
    features: csr_array, probabilities: np.ndarray, penalty: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """An approximate solution of `hessian @ step = -gradient`. The Hessian is never formed."""
    transposed = features.T

    def times_hessian(flat: np.ndarray) -> np.ndarray:
        direction = flat.reshape(gradient.shape)
        change = features @ direction
        change -= np.einsum("ij,ij->i", change, probabilities)[:, None]
        change *= probabilities
        product = transposed @ change
        product += penalty * direction
        return product.ravel()

    diagonal = transposed.power(2) @ (probabilities * (1 - probabilities))
    diagonal = 1 + _DIAGONAL_SHARE * diagonal.ravel()
    shape = (gradient.size, gradient.size)
    hessian = LinearOperator(shape, times_hessian, dtype=float)
    preconditioner = LinearOperator(shape, lambda flat: flat / diagonal, dtype=float)
    step, _ = cg(hessian, gradient.ravel(), rtol=_STEP_TOLERANCE, maxiter=200, M=preconditioner)
    return -step.reshape(gradient.shape)
