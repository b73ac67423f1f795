"""The settings that `options` may pass to LightGBM, XGBoost and CatBoost, and when each of them has an effect.

The libraries accept many settings that they then ignore, and none has a public list of those that it uses. So each
has a table here, and any other setting is refused. `a=b=c` are the names of one setting, with the main one first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Settings = dict[str, Any]


@dataclass(frozen=True)
class DataFacts:
    """The facts about the training data that decide which settings apply."""

    task: str  # binary, multi-class or regression
    has_constant_columns: bool


@dataclass(frozen=True)
class Condition:
    """A condition under which a setting has an effect. `words` completes the sentence "It applies only ..."."""

    words: str
    holds: Callable[[Settings, DataFacts], bool]


def _with(name: str, *values: str) -> Condition:
    return Condition(f"with {name}: {' or '.join(values)}", lambda settings, _: settings.get(name) in values)


def _without(name: str, *values: str | int) -> Condition:
    words = f"without {name}: {' or '.join(map(str, values))}"
    return Condition(words, lambda settings, _: settings.get(name) not in values)


def _given(*names: str) -> Condition:
    return Condition(f"together with {' or '.join(names)}", lambda settings, _: any(map(settings.get, names)))


_ALWAYS = Condition("", lambda *_: True)
_BINARY = Condition("to two classes", lambda _, facts: facts.task == "binary")
_CLASSES = Condition("to classification", lambda _, facts: facts.task != "regression")
_REGRESSION = Condition("to regression", lambda _, facts: facts.task == "regression")
_BY_POSITION = Condition(
    "if no column is constant in the training rows, since leaving one out changes the positions of the others",
    lambda _, facts: not facts.has_constant_columns,
)


@dataclass(frozen=True)
class Library:
    """The settings and objectives of one library that hetbench accepts."""

    name: str
    # The settings that have an effect under each condition. One that is listed twice needs both conditions.
    settings: dict[Condition, str]
    # For each task, the objectives whose output is a probability or a value of the standardised target.
    objectives: dict[str, str]
    # Names for the number of rounds and for early stopping, where hetbench's cross-validation decides those.
    stopping: str = ""

    def main_name(self, name: str) -> str | None:
        """Return the main name of the setting that has this name or alias, or None if there is none."""
        for setting in " ".join(self.settings.values()).split():
            if name in setting.split("="):
                return setting.partition("=")[0]
        return None

    def unmet_condition(self, main_name: str, settings: Settings, facts: DataFacts) -> Condition | None:
        """Return a condition that the setting needs and that does not hold, or None if the setting applies."""
        for condition, names in self.settings.items():
            is_listed = main_name in (setting.partition("=")[0] for setting in names.split())
            if is_listed and not condition.holds(settings, facts):
                return condition
        return None


def _uses_goss(settings: Settings) -> bool:
    return "goss" in (settings.get("boosting"), settings.get("data_sample_strategy"))


def _uses_bagging(settings: Settings) -> bool:
    return not _uses_goss(settings) and settings.get("bagging_freq") != 0


LIGHTGBM = Library(
    "LightGBM",
    {
        _ALWAYS: """
            objective=objective_type=app=application=loss boosting=boosting_type=boost data_sample_strategy
            metric=metrics=metric_types seed=random_seed=random_state num_threads=num_thread=nthread=nthreads=n_jobs
            verbosity=verbose device_type=device deterministic force_row_wise histogram_pool_size=hist_pool_size
            num_leaves=num_leaf=max_leaves=max_leaf=max_leaf_nodes max_depth min_gain_to_split=min_split_gain
            min_data_in_leaf=min_data_per_leaf=min_data=min_child_samples=min_samples_leaf
            min_sum_hessian_in_leaf=min_sum_hessian_per_leaf=min_sum_hessian=min_hessian=min_child_weight
            bagging_freq=subsample_freq feature_fraction=sub_feature=colsample_bytree feature_fraction_seed
            feature_fraction_bynode=sub_feature_bynode=colsample_bynode extra_trees=extra_tree linear_tree=linear_trees
            lambda_l1=reg_alpha=l1_regularization lambda_l2=reg_lambda=lambda=l2_regularization path_smooth
            max_delta_step=max_tree_output=max_leaf_output cegb_penalty_split use_quantized_grad
            max_bin=max_bins min_data_in_bin bin_construct_sample_cnt=subsample_for_bin data_random_seed=data_seed
            is_enable_sparse=is_sparse=enable_sparse=sparse enable_bundle=is_enable_bundle=bundle feature_pre_filter
            zero_as_missing boost_from_average""",
        _without("boosting", "rf", "random_forest"): "learning_rate=shrinkage_rate=eta",
        _with("boosting", "dart"): "drop_rate=rate_drop max_drop skip_drop xgboost_dart_mode uniform_drop drop_seed",
        Condition("with data_sample_strategy: goss", lambda settings, _: _uses_goss(settings)): "top_rate other_rate",
        Condition(
            "with bagging, which goss or bagging_freq: 0 turns off", lambda settings, _: _uses_bagging(settings)
        ): """
            bagging_fraction=sub_row=subsample=bagging pos_bagging_fraction neg_bagging_fraction""",
        Condition("without force_row_wise", lambda settings, _: not settings.get("force_row_wise")): "force_col_wise",
        _given("cegb_penalty_split", "cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"): "cegb_tradeoff",
        _given("extra_trees"): "extra_seed",
        _without("bagging_freq", 0): "bagging_seed=bagging_fraction_seed",
        _given("linear_tree"): "linear_lambda",
        _given("zero_as_missing"): "use_missing",
        _given("use_quantized_grad"): "num_grad_quant_bins quant_train_renew_leaf stochastic_rounding",
        _given("monotone_constraints"): """
            monotone_constraints_method=monotone_constraining_method=mc_method
            monotone_penalty=monotone_splits_penalty=ms_penalty=mc_penalty""",
        _with("device_type", "gpu", "cuda"): "gpu_platform_id gpu_device_id gpu_use_dp",
        _with("objective", "huber", "quantile"): "alpha",
        _with("objective", "fair"): "fair_c",
        _with("objective", "binary"): "is_unbalance=unbalance=unbalanced_sets scale_pos_weight sigmoid",
        _without("objective", "huber"): "reg_sqrt",
        _REGRESSION: "reg_sqrt",
        _BINARY: """
            pos_bagging_fraction=pos_sub_row=pos_subsample=pos_bagging
            neg_bagging_fraction=neg_sub_row=neg_subsample=neg_bagging""",
        _BY_POSITION: """
            monotone_constraints=mc=monotone_constraint=monotonic_cst interaction_constraints max_bin_by_feature
            feature_contri=feature_contrib=fc=fp=feature_penalty
            cegb_penalty_feature_lazy cegb_penalty_feature_coupled""",
    },
    {
        "binary": "binary cross_entropy xentropy",
        "multi-class": "multiclass softmax",
        "regression": """regression regression_l2 l2 mean_squared_error mse l2_root root_mean_squared_error rmse
            regression_l1 l1 mean_absolute_error mae huber fair quantile""",
    },
    stopping="""
        num_iterations num_iteration n_iter num_tree num_trees num_round num_rounds nrounds num_boost_round n_estimators
        max_iter early_stopping_round early_stopping_rounds early_stopping n_iter_no_change early_stopping_min_delta""",
)

XGBOOST = Library(
    "XGBoost",
    {
        _ALWAYS: """
            objective booster eval_metric seed=random_state seed_per_iteration nthread=n_jobs verbosity device
            base_score validate_parameters learning_rate=eta lambda=reg_lambda alpha=reg_alpha""",
        _without("booster", "gblinear"): """
            max_depth min_child_weight gamma=min_split_loss max_delta_step subsample sampling_method colsample_bytree
            colsample_bylevel colsample_bynode tree_method grow_policy max_leaves max_bin num_parallel_tree
            monotone_constraints interaction_constraints""",
        _without("tree_method", "exact"): "grow_policy max_leaves max_bin",
        _with("booster", "dart"): "rate_drop one_drop skip_drop sample_type normalize_type",
        _given("rate_drop", "one_drop"): "skip_drop sample_type normalize_type",
        _with("booster", "gblinear"): "updater feature_selector",
        _with("feature_selector", "greedy", "thrifty"): "top_k",
        _with("objective", "reg:pseudohubererror"): "huber_slope",
        _with("objective", "reg:quantileerror"): "quantile_alpha",
        _BINARY: "scale_pos_weight",
        _BY_POSITION: "monotone_constraints interaction_constraints",
    },
    {
        "binary": "binary:logistic reg:logistic",
        "multi-class": "multi:softprob",
        "regression": "reg:squarederror reg:absoluteerror reg:pseudohubererror reg:quantileerror",
    },
    stopping="n_estimators num_boost_round num_round nrounds early_stopping_rounds",
)

CATBOOST = Library(
    "CatBoost",
    {
        _ALWAYS: """
            objective=loss_function n_estimators=iterations=num_boost_round=num_trees learning_rate=eta depth=max_depth
            random_seed=random_state thread_count verbose silent logging_level allow_writing_files task_type
            used_ram_limit l2_leaf_reg=reg_lambda rsm=colsample_bylevel border_count=max_bin feature_border_type
            leaf_estimation_iterations leaf_estimation_method leaf_estimation_backtracking random_strength
            random_score_type score_function boosting_type grow_policy has_time bootstrap_type subsample
            sampling_frequency model_shrink_rate langevin diffusion_temperature posterior_sampling boost_from_average
            eval_fraction""",
        _given("eval_fraction"): """
            od_wait=early_stopping_rounds od_type od_pval use_best_model best_model_min_trees eval_metric""",
        _given("first_feature_use_penalties", "per_object_feature_penalties"): "penalties_coefficient",
        _given("model_shrink_rate"): "model_shrink_mode",
        _given("allow_writing_files"): "train_dir",
        _with("grow_policy", "Depthwise", "Lossguide"): "min_data_in_leaf=min_child_samples",
        _with("grow_policy", "Lossguide"): "max_leaves=num_leaves",
        _with("boosting_type", "Ordered"): "fold_len_multiplier fold_permutation_block approx_on_full_history",
        _with("bootstrap_type", "Bayesian"): "bagging_temperature",
        _with("bootstrap_type", "MVS"): "mvs_reg",
        _with("task_type", "GPU"): "devices gpu_ram_part",
        _BINARY: "scale_pos_weight",
        _CLASSES: "class_weights auto_class_weights",
        _BY_POSITION: """
            monotone_constraints feature_weights ignored_features per_float_feature_quantization
            first_feature_use_penalties per_object_feature_penalties""",
    },
    {
        "binary": "Logloss CrossEntropy MultiClass Focal",
        "multi-class": "MultiClass",
        "regression": "RMSE MAE Quantile Expectile Huber LogCosh Lq",
    },
)


def library_settings(
    library: Library, defaults: Settings, parameters: Settings, options: Any, facts: DataFacts
) -> Settings:
    """Return the settings to train with, under their main names, or refuse one of the user's that would have no effect.

    `parameters` are the estimator's own that the user changed. A default that does not apply is left out.
    """
    if not isinstance(options, Mapping):
        raise ValueError(f"options must map names to values, such as {{max_bin: 255}}, but it is {options!r}.")
    chosen: Settings = {}
    spellings: dict[str, str] = {}
    for name, value in [*parameters.items(), *options.items()]:
        main = _known_name(library, name)
        if chosen.setdefault(main, value) != value:
            both = f"{name}={value} and {spellings[main]}={chosen[main]}"
            raise ValueError(f"{both} are one setting of {library.name}. Give only one of them.")
        spellings[main] = name
    merged = {library.main_name(name) or name: value for name, value in defaults.items()} | chosen
    settings = {name: value for name, value in merged.items() if value is not None}
    if "objective" in chosen:
        _check_objective(library, chosen["objective"], facts.task)
    unmet = {name: library.unmet_condition(name, settings, facts) for name in settings}
    for main, name in spellings.items():
        if condition := unmet.get(main):
            raise ValueError(f"{library.name}'s setting {name} applies only {condition.words}. Leave it out here.")
    return {name: value for name, value in settings.items() if not unmet[name]}


def _known_name(library: Library, name: str) -> str:
    if name in library.stopping.split():
        raise ValueError(
            f"{name} cannot be among {library.name}'s options, because hetbench chooses the number of rounds by "
            "cross-validation. To change the largest number of rounds, set n_estimators outside options."
        )
    if main := library.main_name(name):
        return main
    raise ValueError(
        f"{name} is not one of the options that {library.name} uses as hetbench runs it. "
        "Check its spelling in the library's list of parameters, or leave it out."
    )


def _check_objective(library: Library, objective: Any, task: str) -> None:
    allowed = library.objectives[task].split()
    # CatBoost writes an objective's parameters after a colon, as in Huber:delta=1.
    if objective not in allowed and str(objective).partition(":")[0] not in allowed:
        raise ValueError(
            f"{library.name}'s objective {objective} does not give the predictions that hetbench scores in a {task} "
            f"task. Leave it out, or choose one of these: {', '.join(allowed)}."
        )
