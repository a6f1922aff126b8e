"""Getting the weights to every part of a composed classifier that learns from the labels.

A row's two copies differ only in label and weight, so a fit or a score without the weights sees
no signal at all. A part that cannot be given them, or that would change them, is refused.
"""

import inspect
from typing import Any, Self

from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from pconflearn.core.errors import InvalidValueError

# Those of scikit-learn that hand an unnamed `sample_weight` on, with no metadata routing.
_PASSING_ON = (RFE, SelectFromModel, StackingClassifier, VotingClassifier)
_GRIDS = ("param_grid", "param_distributions")
# Settings that reweigh the classes, each with the values that do not.
_CLASS_WEIGHTS = {
    "class_weight": (None,),
    "class_weights": (None,),
    "auto_class_weights": (None, "None"),
    "scale_pos_weight": (None, 1),
    "is_unbalance": (None, False),
    "unbalance": (None, False),
    "unbalanced_sets": (None, False),
    # LightGBM's, under each of their names.
    **{
        f"{side}_{name}": (None, 1)
        for side in ("pos", "neg")
        for name in ("bagging_fraction", "bagging", "sub_row", "subsample")
    },
    "sampling_strategy": (None,),
}
_INSTEAD_OF_BALANCING = (
    "the confidences already weigh the classes. To call more rows positive, set miss_rate, or "
    "put your own threshold on predict_proba"
)


class WeightedPipeline(Pipeline):  # type: ignore[misc]
    """A pipeline that searches, ensembles and calibrators can see to take weights."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        super().fit(X, y, **weight_arguments(self, sample_weight))
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        return super().fit_transform(X, y, **weight_arguments(self, sample_weight))


def weight_arguments(model: Any, sample_weight: Any) -> dict[str, Any]:
    if not isinstance(model, Pipeline):
        return {"sample_weight": sample_weight}
    return {
        f"{name}__sample_weight": sample_weight for name, step in model.steps if _uses_labels(step)
    }


def parts_of(value: Any) -> list[Any]:
    """Every unfitted estimator in `value`, at any depth, a search's candidates too."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [part for item in value for part in parts_of(item)]
    if not _is_estimator(value):
        return []
    return [value, *parts_of(value.get_params(deep=False))]


def carry_weights(model: Any) -> None:
    """Change `model` in place, so that `weight_arguments` reach all of it, or refuse it."""
    for part in parts_of(model):
        _refuse_balancing(part)
    _adapt_children(model)
    if not isinstance(model, Pipeline):
        _require_weights(model, "")


def _adapt_children(parent: Any) -> None:
    if isinstance(parent, BaggingClassifier):  # it draws rows by their weights
        return

    def adapted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: adapted(item) for key, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(adapted, value))
        if not _uses_labels(value):
            return value
        _adapt_children(value)
        if type(value) is Pipeline:
            value = WeightedPipeline(**value.get_params(deep=False))
        # This parent looks for the name, and goes on without the weights if it is not there.
        needs_name = isinstance(parent, CalibratedClassifierCV)
        _require_weights(value, f", inside {type(parent).__name__},", needs_name)
        return value

    for name, value in parent.get_params(deep=False).items():
        if parts_of(value):
            parent.set_params(**{name: adapted(value)})


def _require_weights(part: Any, where: str, needs_name: bool = False) -> None:
    if has_fit_parameter(part, "sample_weight"):
        return
    parameters = inspect.signature(part.fit).parameters.values()
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    is_foreign = not part.fit.__module__.startswith(("sklearn.", "imblearn."))
    is_search = any(hasattr(part, grid) for grid in _GRIDS)
    if takes_any and not needs_name and (is_foreign or is_search or type(part) in _PASSING_ON):
        return
    raise InvalidValueError(
        f"{type(part).__name__}.fit{where} takes no sample_weight, which carries the confidences: "
        "leave it out, or choose a classifier that does, such as HistGradientBoostingClassifier"
    )


def _refuse_balancing(part: Any) -> None:
    if hasattr(part, "fit_resample") and not isinstance(part, Pipeline):
        raise InvalidValueError(
            f"{type(part).__name__} resamples the rows, which parts them from their weights: "
            f"leave it out, as {_INSTEAD_OF_BALANCING}"
        )
    settings = part.get_params(deep=False)
    choices = [(name, [value]) for name, value in settings.items()]
    for grids in filter(None, map(settings.get, _GRIDS)):
        for grid in [grids] if isinstance(grids, dict) else grids:
            choices += grid.items()
    for path, values in choices:
        neutral = _CLASS_WEIGHTS.get(path.rpartition("__")[2])
        if neutral and (hasattr(values, "rvs") or any(value not in neutral for value in values)):
            raise InvalidValueError(
                f"{path} in {type(part).__name__} reweighs the classes: leave it unset, as "
                f"{_INSTEAD_OF_BALANCING}"
            )


def _is_estimator(value: Any) -> bool:
    is_object = hasattr(value, "fit") and hasattr(value, "get_params")
    return is_object and not isinstance(value, type | FrozenEstimator)


def _uses_labels(value: Any) -> bool:
    return _is_estimator(value) and any(map(_needs_target, parts_of(value)))


def _needs_target(part: Any) -> bool:
    if not hasattr(part, "__sklearn_tags__"):
        return hasattr(part, "predict")
    # SelectKBest is not tagged so, as its function could be unsupervised.
    return bool(get_tags(part).target_tags.required) or hasattr(part, "score_func")
