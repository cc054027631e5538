"""Configures the TorchTitan releases that take a Python function in place of a TOML file.

It starts from one of the release's own configurations and applies the job's settings. Those have the names of 0.2 where the
job's keys decide them, and are translated; any other name must exist in the release at hand.
"""

import ast
import dataclasses
import importlib
import inspect
import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

MODULES = (
    "torchtitan.models.{}.config_registry",
    "torchtitan.experiments.{}.config_registry",
    "torchtitan_recipes.models.{}",
    "torchtitan_recipes.tests.models.{}",
    "{}.config_registry",
    "{}",
)

# A flavor names only a model, so the choices of the configuration that stands for it give way to those of a generated file.
FLAVOR_DEFAULTS = {
    "parallelism.data_parallel_replicate_degree": "1",
    "parallelism.data_parallel_shard_degree": "-1",
    "parallelism.tensor_parallel_degree": "1",
    "parallelism.pipeline_parallel_degree": "1",
    "parallelism.pipeline_parallel_schedule": "1F1B",
    "metrics.enable_tensorboard": "false",
    "profiler.enable_profiling": "false",
}


def config() -> Any:
    """What TorchTitan calls."""
    job = json.loads(os.environ["CVS_TITAN_JOB"])
    settings: dict[str, str] = {**(FLAVOR_DEFAULTS if "flavor" in job else {}), **job["settings"]}
    recipe = find_recipe(job)
    # Where a recipe takes the length, it builds the model around it and around its own degrees.
    built_in = "seq_len" in inspect.signature(recipe).parameters
    length = settings.get("training.seq_len")
    result = recipe(seq_len=int(length)) if built_in and length else recipe()
    experts = result.parallelism.expert_parallel_degree
    result.dump_folder = os.environ["CVS_TITAN_OUTPUT"]
    result.hf_assets_path = os.environ.get("CVS_TITAN_ASSETS", result.hf_assets_path)

    choose_data(result, settings.pop("training.dataset", None), settings.pop("training.dataset_path", None))
    sizes = {}
    if not hasattr(result.training, "local_batch_size"):
        names = ("seq_len", "local_batch_size", "global_batch_size")
        sizes = {name: int(settings.pop(f"training.{name}")) for name in names if f"training.{name}" in settings}
    for name, text in settings.items():
        assign(result, name, text)
    if sizes:
        count_in_tokens(result, **sizes)

    parallelism = result.parallelism
    if built_in and (experts > 1) != (parallelism.expert_parallel_degree > 1):
        raise ValueError(f"expert_parallel cannot be switched on or off in {recipe.__name__}, which has {experts}")
    graphs_fail = not built_in and max(parallelism.pipeline_parallel_degree, parallelism.expert_parallel_degree) > 1
    if graphs_fail and "training.disable_cuda_graphs" not in settings:
        result.training.disable_cuda_graphs = True
    for part in (result.training, parallelism, result):
        getattr(part, "__post_init__", lambda: None)()
    return result


def find_recipe(job: dict[str, Any]) -> Callable[..., Any]:
    name = job.get("config_name") or re.sub(r"\W", "_", f"{job['model']}_{job['flavor']}".lower())
    known: dict[str, Callable[..., Any]] = {}
    for module in modules_of(job["model"]):
        for each, function in inspect.getmembers(module, inspect.isfunction):
            if each == name or function.__module__ == module.__name__:
                known.setdefault(each, function)
        if name in known:
            return known[name]
    key = "config_name" if "config_name" in job else "flavor"
    raise ValueError(f"model and {key} give {name}, but this TorchTitan has only: {', '.join(known) or 'other models'}")


def modules_of(model: str) -> Iterator[Any]:
    for pattern in MODULES:
        path = pattern.format(model)
        try:
            yield importlib.import_module(path)
        except ModuleNotFoundError as error:
            if not f"{path}.".startswith(f"{error.name}."):
                raise


def choose_data(result: Any, name: str | None, folder: str | None) -> None:
    loader = result.dataloader
    if hasattr(loader, "dataset_path"):
        loader.dataset = name or loader.dataset
        loader.dataset_path = folder or loader.dataset_path
    elif name or folder:
        datasets = importlib.import_module("torchtitan.components.data.text_datasets").DATASETS
        if name not in datasets:
            raise ValueError(f"options: training.dataset must be one of {', '.join(datasets)}")
        dataset = datasets[name]
        if folder:
            source = dataclasses.replace(dataset.source, path=folder, load_dataset_kwargs={})
            dataset = dataclasses.replace(dataset, source=source)
        loader.dataset = dataclasses.replace(loader.dataset, dataset=dataset)


def count_in_tokens(result: Any, seq_len: int = 0, local_batch_size: int = 0, global_batch_size: int = 0) -> None:
    training = result.training
    before = training.num_tokens_per_microbatch_per_dp_rank
    sequences = local_batch_size or max(1, before // training.max_context_length)
    if local_batch_size and result.parallelism.pipeline_parallel_degree > 1:
        result.parallelism.num_pp_microbatches, sequences = local_batch_size, 1
    training.max_context_length = seq_len or training.max_context_length
    training.num_tokens_per_microbatch_per_dp_rank = tokens = sequences * training.max_context_length
    if global_batch_size:
        training.num_tokens_per_train_step = global_batch_size * training.max_context_length
    if getattr(result.dataloader, "max_num_documents", None) and tokens > before:
        result.dataloader.max_num_documents *= -(-tokens // before)


def assign(result: Any, name: str, text: str) -> None:
    *sections, key = name.split(".")
    owner = result
    for section in sections:
        owner = getattr(owner, section, None)
    if not dataclasses.is_dataclass(owner) or not hasattr(owner, key):
        raise ValueError(f"options: this TorchTitan has no setting {name}")
    current = getattr(owner, key)
    value = text if isinstance(current, str) else literal(text)
    if isinstance(current, list) and isinstance(value, str):
        value = text.split(",")
    if isinstance(value, str) and not isinstance(current, str | None):
        raise ValueError(f"options: {name} cannot be '{text}'")  # noqa: TRY004 - the text is at fault
    setattr(owner, key, value)


def literal(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return text
